//! The threads that long jobs share.

use std::sync::LazyLock;

use rayon::ThreadPoolBuilder;

/// Makes parallel work safe to start from this thread. Where the system will give no more threads
/// rayon would panic, so there the work is done on this one.
pub(crate) fn prepare_pool() {
    static HAS_SHARED_POOL: LazyLock<bool> =
        LazyLock::new(|| ThreadPoolBuilder::new().build_global().is_ok());
    if !*HAS_SHARED_POOL {
        let pool_of_this_thread = ThreadPoolBuilder::new().num_threads(1).use_current_thread();
        // It must last as long as the thread. It fails only if the thread already has one.
        std::mem::forget(pool_of_this_thread.build());
    }
}

/// Has all threads share one heap if the address space is capped, as by `ulimit -v`. glibc would
/// set 64 MiB of it aside for each, and leave none for the work.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "no crate wraps mallopt, which takes any two numbers safely")]
pub(crate) fn fit_address_space() {
    use std::ffi::c_int;

    use rustix::process::{Resource, getrlimit};

    const M_ARENA_MAX: c_int = -8;
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    if getrlimit(Resource::As).current.is_some() {
        mallopt(M_ARENA_MAX, 1);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn fit_address_space() {}
