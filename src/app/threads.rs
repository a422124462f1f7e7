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
