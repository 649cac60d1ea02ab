//! What the host asks of the scheduler for its own threads.

use libc::qos_class_t;

/// Asks to run as soon as this thread wakes, and on a fast core.
pub fn favour_this_thread() {
    set_class(qos_class_t::QOS_CLASS_USER_INTERACTIVE);
}

/// Puts this thread behind the frame thread, for long work such as taking in a model.
pub fn yield_this_thread() {
    set_class(qos_class_t::QOS_CLASS_UTILITY);
}

fn set_class(class: qos_class_t) {
    // SAFETY: the call takes plain numbers.
    unsafe { libc::pthread_set_qos_class_self_np(class, 0) };
}
