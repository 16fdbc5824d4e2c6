//! Adds the packed levels to a linker that has everything else, and links the game.

use xeo3_assets::compile::level::Layout;
use xeo3_assets::compile::levels::Levels;
use xeo3_assets::compile::music::{Sound, SoundTables};
use xeo3_assets::compile::storage::{Buffers, Storage, store_levels};
use xeo3_assets::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use xeo3_codegen::prelude::*;
use xeo3_codegen::{BANK_SIZE, Errors};
use xeo3_engine::base::state::{ARENA, LEVEL};
use xeo3_engine::render::sprites::cache::define_entry_table;
use xeo3_engine::render::sprites::shift::SPRITE_FRAMES;
use xeo3_engine::render::terrain::TERRAIN_READER;
use xeo3_engine::render::terrain::strips::ALIGNED_RING;
use xeo3_engine::runtime::loader::store::TAIL_BUFFER;
use xeo3_format::banks::FIXED_BANKS;

use crate::cache_size::link_with_largest_cache;
use crate::fragments::{add_store, measure_store_capacity};
use crate::link_errors::{
    Capacity, explain_overflow, explain_without_levels, find_placement_error,
};
use crate::memory::MemoryReport;

pub struct LevelLinker<'a> {
    pub linker: Linker,
    pub levels: &'a Levels,
    pub sound: &'a Sound,
    pub tables: SoundTables,
    /// The location of the game's list of levels.
    pub list_location: &'a SourceLocation,
    pub picture_sizes: Vec<(String, usize)>,
    pub hide_details: bool,
}

impl LevelLinker<'_> {
    pub fn link(
        &self,
        warnings: &mut Diagnostics,
    ) -> Result<(Image, Vec<Layout>, MemoryReport), Vec<Diagnostic>> {
        let levels = &self.levels.converted;
        if levels
            .iter()
            .any(|level| level.usage.script_size.max(level.usage.graphics_size()) > BANK_SIZE)
        {
            return Err(self.measure_capacity()?.check_levels(levels));
        }
        let buffers = Buffers {
            header: LEVEL.label(),
            arena: ARENA,
            sprite_frames: SPRITE_FRAMES,
            aligned_ring: ALIGNED_RING,
            tail: TAIL_BUFFER,
        };
        let storage =
            store_levels(self.levels, &self.tables, &buffers).map_err(|error| vec![error])?;
        let linked = link_with_largest_cache(self.add_buffers(&storage));
        let linked = linked.map_err(|errors| self.explain_link_failure(&storage, &errors))?;
        if let Some(warning) = linked.check_cache_size(self.list_location) {
            warnings.add(warning);
        }
        let mut image = linked.image;
        let (size, capacity) = (storage.store.stored_size(), measure_store_capacity(&image));
        let Some(free_size) = capacity.checked_sub(size) else {
            return Err(vec![explain_overflow(
                self.list_location,
                levels,
                &storage,
                size - capacity,
            )]);
        };
        let memory = MemoryReport::new(&image, free_size, levels, &storage, self.sound);
        add_store(&mut image, &storage.store);
        Ok((image, storage.levels.into_iter().map(|level| level.layout).collect(), memory))
    }

    /// Explains `errors`, from a link with the buffers of `storage`.
    fn explain_link_failure(&self, storage: &Storage, errors: &Errors) -> Vec<Diagnostic> {
        let Some(placement_error) = find_placement_error(errors) else {
            return self.explain(errors);
        };
        let levels = &self.levels.converted;
        let capacity = match self.measure_capacity() {
            Ok(capacity) => capacity,
            Err(diagnostics) => return diagnostics,
        };
        let level_errors = capacity.check_levels(levels);
        if !level_errors.is_empty() {
            return level_errors;
        }
        let excess = storage.total_size().saturating_sub(capacity.total_size());
        let excess = excess.max(placement_error.excess).max(1);
        vec![explain_overflow(self.list_location, levels, storage, excess)]
    }

    /// A copy of the linker, with the buffers and the unpacked terrains of `storage`.
    fn add_buffers(&self, storage: &Storage) -> Linker {
        let mut linker = self.linker.clone();
        linker.define(ARENA, storage.arena.clone());
        linker.define(SPRITE_FRAMES, storage.sprite_frames.clone()).keep(ARENA).keep(TAIL_BUFFER);
        linker.define(ALIGNED_RING, code! { ds storage.ring_size; });
        let frame_counts =
            self.levels.converted.iter().map(|level| level.usage.sprite_frame_count());
        let timers = self.levels.animation_timers.all();
        define_entry_table(&mut linker, frame_counts.max().unwrap_or(0), timers);
        storage.terrain_sections.iter().for_each(|section| _ = linker.keep(section));
        if storage.is_terrain_bank_full {
            linker.move_to(TERRAIN_READER, FIXED_BANKS);
        } else if !storage.terrain_banks.is_empty() {
            linker.mirror(TERRAIN_READER, storage.terrain_banks.as_slice());
        }
        linker
    }

    fn measure_capacity(&self) -> Result<Capacity, Vec<Diagnostic>> {
        let mut linker = self.add_buffers(&Storage::default());
        linker.unchecked();
        let linked = link_with_largest_cache(linker).map_err(|errors| self.explain(&errors))?;
        Ok(Capacity(linked.image.free_bytes()))
    }

    fn explain(&self, errors: &Errors) -> Vec<Diagnostic> {
        vec![explain_without_levels(
            errors,
            self.sound,
            self.picture_sizes.clone(),
            self.hide_details,
        )]
    }
}
