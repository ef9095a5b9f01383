//! The threads on which all parsing and analysis run.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

/// Lowering and evaluation recurse. This is address space: pages are used only when touched.
pub const STACK_SIZE: usize = 256 << 20;

static POOL: OnceLock<ThreadPool> = OnceLock::new();

/// Starts `count` threads, or one a core for 0. Only the first call has an effect.
pub fn start_threads(count: usize) -> Result<(), Error> {
    if POOL.get().is_none() {
        let pool = ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_SIZE).build();
        let pool = pool.map_err(|error| Error::Threads(error.to_string()))?;
        POOL.get_or_init(|| pool);
    }
    Ok(())
}

/// A panic on such a thread is caught and reported, so a panic hook need not print it.
pub fn is_worker_thread() -> bool {
    rayon::current_thread_index().is_some()
}

/// The text that a caught panic carries.
pub fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
}

pub(crate) fn on_workers<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    POOL.get().expect("opening a project starts the threads").install(work)
}
