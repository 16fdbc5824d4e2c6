//! The reference renderer: the expected playfield, computed from the sources and a [`Scene`].
//!
//! It has no erasing, caches, rings or double buffering: each frame starts blank.

mod art;
mod boss;
mod canvas;
mod scene;
mod terrain;

use xeo3_engine::base::state::PLAYER;
use xeo3_engine::render::sprites::trim::{MAX_TRIMMED_LINES, MIN_TRIMMED_LINES};
use xeo3_format::projectiles::{BULLET_X_STEP, MAX_BULLET_SIZE};
use xeo3_format::records::{BACKGROUND_ACTOR_ATTRIBUTE, SpriteFrame};
use xeo3_format::screen::{PLAYFIELD_LINES, SPRITE_SIZE};
use xeo3_studio::Session;

use art::{Art, Bitmap};
pub use canvas::Canvas;
use scene::Sprite;
pub use scene::{Scene, ShotType};
use terrain::Terrain;
use xeo3_testing::sources::Built;

pub struct Renderer {
    art: Art,
    terrains: Vec<Terrain>,
}

/// Sprites from the lowest to the topmost: the last slot first, and so the ship last.
fn list_in_drawing_order(sprites: &[Sprite]) -> impl Iterator<Item = &Sprite> {
    sprites.iter().rev()
}

impl Renderer {
    pub fn new(built: &Built) -> Self {
        let terrains = built.game.levels.iter().map(Terrain::new).collect();
        Self { art: Art::load(&built.source_tree), terrains }
    }

    pub fn render(&mut self, session: &Session, scene: &Scene) -> Canvas {
        let mut canvas = Canvas::default();
        self.terrains[usize::from(session.read_byte(PLAYER.level))]
            .draw(&mut canvas, scene.scrolled);
        if let Some(boss) = &scene.boss {
            boss.draw(&mut canvas, &self.art.find_boss_frame(boss));
        }
        for sprite in list_in_drawing_order(&scene.sprites) {
            draw_sprite(&mut canvas, self.art.sprite_frame(&sprite.sprite_frame), sprite);
        }
        let lines = 0..=(PLAYFIELD_LINES - MAX_BULLET_SIZE) as i32;
        for bullet in scene.bullets.iter().filter(|bullet| lines.contains(&bullet.at[1])) {
            let [x, y] = bullet.at;
            let image = &self.art.bullets[bullet.type_index][scene.bullet_frame];
            canvas.draw_projectile(image, [x - x.rem_euclid(BULLET_X_STEP as i32), y]);
        }
        for shot in &scene.shots {
            canvas.draw_projectile(&self.art.shots[&shot.name], shot.at);
        }
        scene.stars.iter().for_each(|&at| canvas.draw_star(at));
        canvas
    }
}

/// The blank lines that are trimmed from a stored piece: at the top, and in all.
fn count_trimmed_lines(piece: &[u8]) -> (i32, i32) {
    let is_blank = |&line: &usize| {
        let get_line = |plane: usize| &piece[plane + 2 * line..][..2];
        get_line(SpriteFrame::bitmap) == [0; 2] && get_line(SpriteFrame::mask) == [u8::MAX; 2]
    };
    let top = (0..SPRITE_SIZE).take_while(is_blank).count();
    let total = top + (0..SPRITE_SIZE).rev().take_while(is_blank).count();
    let [top, total] = [top, total].map(|count| count.min(MAX_TRIMMED_LINES.into()) as i32);
    if total < MIN_TRIMMED_LINES.into() { (0, 0) } else { (top, total) }
}

/// A sprite is centred on its actor, and is made of a 16×16 piece in each of its corners. A piece
/// colours three columns of the rows that its untrimmed lines are in. At the top or the bottom of the
/// playfield it may colour a third row that it has no such line in.
fn draw_sprite(canvas: &mut Canvas, bitmap: &Bitmap, sprite: &Sprite) {
    const SIZE: i32 = SPRITE_SIZE as i32;
    let size = bitmap.size();
    let origin = [0, 1].map(|axis| sprite.at[axis] + SIZE / 2 - size[axis] / 2);
    canvas.draw(bitmap, origin);
    if sprite.attribute == BACKGROUND_ACTOR_ATTRIBUTE {
        return;
    }
    let [lefts, tops] = [0, 1].map(|axis| {
        if size[axis] > SIZE {
            vec![origin[axis], origin[axis] + size[axis] - SIZE]
        } else {
            vec![sprite.at[axis]]
        }
    });
    let corners = tops.iter().flat_map(|&top| lefts.iter().map(move |&left| (left, top)));
    for ((left, top), piece) in corners.zip(sprite.sprite_frame.chunks(SpriteFrame::SIZE)) {
        let (top_margin, trimmed_count) = count_trimmed_lines(piece);
        let (column, top) = (left.div_euclid(8), top + top_margin);
        let is_clipped = !(0..PLAYFIELD_LINES as i32 - 8).contains(&top);
        for row in top.div_euclid(8)..top.div_euclid(8) + 3 {
            let is_covered = 8 * row < top + SIZE - trimmed_count;
            if is_covered || is_clipped {
                canvas.colour_cells(column..=column + 2, row, sprite.attribute, is_covered);
            }
        }
    }
}
