//! Shares a picture with other programs as a PipeWire video source.
//!
//! The library is loaded when first needed, so that workers, and machines without it, do without.
#![allow(unsafe_code)]

use std::ffi::{CString, c_char, c_int, c_void};
use std::io;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

use super::pod;

const OUTPUT: c_int = 1;
const MAP_BUFFERS_AND_DRIVE: c_int = 1 << 2 | 1 << 3;
const UNCONNECTED: c_int = 0;
const STREAMING: c_int = 3;

type Handle = *mut c_void;
type Pod = *const u64;

/// `pw_stream_events`, of version 0.
#[repr(C)]
struct Events {
    version: u32,
    before: [usize; 4],
    parameter_changed: unsafe extern "C" fn(*mut Stream, u32, Pod),
    after: [usize; 6],
}

/// The start of `pw_buffer`, and what that leads to.
#[repr(C)]
struct Slot(*const Buffer);

#[repr(C)]
struct Buffer {
    meta_count: u32,
    data_count: u32,
    metas: Handle,
    data: *const Data,
}

#[repr(C)]
struct Data {
    kind_and_flags: [u32; 2],
    file: i64,
    offset: u32,
    room: u32,
    bytes: *mut u8,
    /// The offset, the size, the stride and the flags of what is valid.
    chunk: *mut [u32; 4],
}

struct PipeWire {
    new_loop: unsafe extern "C" fn(*const c_char, *const c_void) -> Handle,
    inner_loop: unsafe extern "C" fn(Handle) -> Handle,
    start: unsafe extern "C" fn(Handle) -> c_int,
    stop: unsafe extern "C" fn(Handle),
    lock: unsafe extern "C" fn(Handle),
    unlock: unsafe extern "C" fn(Handle),
    destroy_loop: unsafe extern "C" fn(Handle),
    properties: unsafe extern "C" fn(*const c_char, ...) -> Handle,
    new_stream:
        unsafe extern "C" fn(Handle, *const c_char, Handle, *const Events, *mut Stream) -> Handle,
    connect: unsafe extern "C" fn(Handle, c_int, u32, c_int, *const Pod, u32) -> c_int,
    update: unsafe extern "C" fn(Handle, *const Pod, u32) -> c_int,
    state: unsafe extern "C" fn(Handle, *mut *const c_char) -> c_int,
    dequeue: unsafe extern "C" fn(Handle) -> *mut Slot,
    queue: unsafe extern "C" fn(Handle, *mut Slot) -> c_int,
    trigger: unsafe extern "C" fn(Handle) -> c_int,
    destroy_stream: unsafe extern "C" fn(Handle),
    _library: Library,
}

static PIPEWIRE: LazyLock<Result<PipeWire, libloading::Error>> = LazyLock::new(|| {
    // SAFETY: this is the system's library, each type is that of its headers, and it stays loaded.
    unsafe {
        let library = Library::new("libpipewire-0.3.so.0")?;
        library.get::<unsafe extern "C" fn(Handle, Handle)>(b"pw_init")?(null_mut(), null_mut());
        Ok(PipeWire {
            new_loop: *library.get(b"pw_thread_loop_new")?,
            inner_loop: *library.get(b"pw_thread_loop_get_loop")?,
            start: *library.get(b"pw_thread_loop_start")?,
            stop: *library.get(b"pw_thread_loop_stop")?,
            lock: *library.get(b"pw_thread_loop_lock")?,
            unlock: *library.get(b"pw_thread_loop_unlock")?,
            destroy_loop: *library.get(b"pw_thread_loop_destroy")?,
            properties: *library.get(b"pw_properties_new")?,
            new_stream: *library.get(b"pw_stream_new_simple")?,
            connect: *library.get(b"pw_stream_connect")?,
            update: *library.get(b"pw_stream_update_params")?,
            state: *library.get(b"pw_stream_get_state")?,
            dequeue: *library.get(b"pw_stream_dequeue_buffer")?,
            queue: *library.get(b"pw_stream_queue_buffer")?,
            trigger: *library.get(b"pw_stream_trigger_process")?,
            destroy_stream: *library.get(b"pw_stream_destroy")?,
            _library: library,
        })
    }
});

static EVENTS: Events = Events {
    version: 0,
    before: [0; 4],
    parameter_changed,
    after: [0; 6],
};

/// PipeWire's thread reads it, so it does not change once that runs.
struct Stream {
    library: &'static PipeWire,
    thread: Handle,
    handle: Handle,
    size: [u32; 2],
}

/// # Safety
/// `stream` is the one that was registered with these events.
unsafe extern "C" fn parameter_changed(stream: *mut Stream, id: u32, value: Pod) {
    if id == pod::FORMAT && !value.is_null() {
        // SAFETY: the stream outlives its thread, this is that thread, and the pod is copied in the call.
        unsafe {
            let buffers = pod::buffers((*stream).size);
            ((*stream).library.update)((*stream).handle, &buffers.as_ptr(), 1);
        }
    }
}

/// It owns the stream, which PipeWire points at too.
pub struct SharedPicture(*mut Stream);

impl SharedPicture {
    pub const WAY: Option<&str> = Some("pipewire");

    pub fn open(name: &str, size: [u32; 2], fps: u32) -> io::Result<Self> {
        let library = PIPEWIRE
            .as_ref()
            .map_err(|error| io::Error::other(format!("PipeWire is not installed: {error}")))?;
        let (name, offer) = (CString::new(name)?, pod::offer(size, fps));
        let [class, kind, role, node, title] = [
            c"media.class",
            c"media.type",
            c"media.role",
            c"node.name",
            c"node.description",
        ]
        .map(|it| it.as_ptr());
        let [source, video, production] =
            [c"Stream/Output/Video", c"Video", c"Production"].map(|it| it.as_ptr());
        // SAFETY: every string is terminated and outlives its call, and the list of properties ends with null.
        // The stream takes those over. Its thread starts last, so nothing else reads it before.
        unsafe {
            let thread = (library.new_loop)(c"pipewire".as_ptr(), null());
            if thread.is_null() {
                return Err(io::Error::last_os_error());
            }
            let own = Self(Box::into_raw(Box::new(Stream {
                library,
                thread,
                handle: null_mut(),
                size,
            })));
            let properties = (library.properties)(
                class,
                source,
                kind,
                video,
                role,
                production,
                node,
                name.as_ptr(),
                title,
                name.as_ptr(),
                null::<c_char>(),
            );
            let handle = (library.new_stream)(
                (library.inner_loop)(thread),
                name.as_ptr(),
                properties,
                &EVENTS,
                own.0,
            );
            (*own.0).handle = handle;
            let is_up = !handle.is_null()
                && (library.connect)(
                    handle,
                    OUTPUT,
                    u32::MAX,
                    MAP_BUFFERS_AND_DRIVE,
                    &offer.as_ptr(),
                    1,
                ) >= 0
                && (library.start)(thread) >= 0;
            is_up
                .then_some(own)
                .ok_or(io::Error::other("PipeWire is not running"))
        }
    }

    /// Takes premultiplied RGBA, with rows that lie `stride` bytes apart. Returns whether anybody took it.
    pub fn send(&mut self, rows: &[u8], stride: usize) -> io::Result<bool> {
        // SAFETY: the stream lives as long as `self`, and is used under its thread's lock.
        unsafe {
            let stream = &*self.0;
            (stream.library.lock)(stream.thread);
            let sent = match (stream.library.state)(stream.handle, null_mut()) {
                STREAMING => Ok(stream.fill(rows, stride)),
                ..=UNCONNECTED => Err(io::Error::other("PipeWire has closed the stream")),
                _ => Ok(false),
            };
            (stream.library.unlock)(stream.thread);
            sent
        }
    }
}

impl Stream {
    /// # Safety
    /// The thread's lock is held.
    unsafe fn fill(&self, rows: &[u8], stride: usize) -> bool {
        let [width, height] = self.size;
        // SAFETY: a slot that was dequeued is ours until it is queued, and has `room` bytes if it has any.
        unsafe {
            let slot = (self.library.dequeue)(self.handle);
            if let Some(buffer) = slot.as_ref().map(|it| &*it.0) {
                if let Some(data) = buffer.data.as_ref().filter(|it| {
                    buffer.data_count > 0 && !it.bytes.is_null() && it.room >= 4 * width * height
                }) {
                    let bytes = std::slice::from_raw_parts_mut(data.bytes, data.room as usize);
                    for (to, from) in bytes
                        .chunks_exact_mut(4 * width as usize)
                        .zip(rows.chunks_exact(stride))
                    {
                        to.copy_from_slice(&from[..to.len()]);
                    }
                    *data.chunk = [0, 4 * width * height, 4 * width, 0];
                }
                (self.library.queue)(self.handle, slot);
            }
            // A reader gives buffers back only in a cycle, so there is one even when none was free.
            (self.library.trigger)(self.handle);
            !slot.is_null()
        }
    }
}

impl Drop for SharedPicture {
    fn drop(&mut self) {
        // SAFETY: the thread has ended before what it uses is freed, and the box is the one that `open` made.
        unsafe {
            let Stream {
                library,
                thread,
                handle,
                ..
            } = *self.0;
            (library.stop)(thread);
            if !handle.is_null() {
                (library.destroy_stream)(handle);
            }
            (library.destroy_loop)(thread);
            drop(Box::from_raw(self.0));
        }
    }
}
