//! The structure of the workspace: its layers, and the engine's declared subsystems.

mod imports;
mod subsystems;
