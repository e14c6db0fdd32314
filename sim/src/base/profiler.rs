//! Tracy zones and plots. Without the `tracy` feature all of this compiles to nothing.

/// A Tracy zone to the end of the block.
macro_rules! zone {
    ($name:literal) => {
        #[cfg(feature = "tracy")]
        let _zone =
            tracy_client::Client::running().map(|client| client.span(tracy_client::span_location!($name), 0));
    };
}

pub(crate) use zone;

pub(crate) fn start() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start();
}

/// Names a pool's thread the first time that it runs a task, unless the host has named it.
#[inline]
pub(crate) fn name_thread() {
    #[cfg(feature = "tracy")]
    {
        thread_local!(static IS_NAMED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
        if !IS_NAMED.replace(true)
            && std::thread::current().name().is_none()
            && let (Some(client), Some(index)) =
                (tracy_client::Client::running(), rayon::current_thread_index())
        {
            client.set_thread_name(&format!("throng-{index}"));
        }
    }
}
