//! The native classes of the Godot add-on. Its nodes, in `addons/throng`, are built on them.

mod agents;
mod bake;
mod crowd_reads;
mod groups;
mod keys;
mod mesh;
mod props;
mod queries;
mod server;
mod settings;
mod values;

#[allow(unsafe_code, reason = "the entry point is an unsafe trait")]
mod entry {
    use godot::init::{ExtensionLibrary, gdextension};

    struct Throng;

    // SAFETY: its objects are only touched on the thread that calls them, and Throng's threads never call Godot.
    #[gdextension]
    unsafe impl ExtensionLibrary for Throng {}
}
