//! The default sound device, through ALSA, which also leads to PipeWire and PulseAudio.
//!
//! The library is loaded when first needed, so that workers, and machines without it, do without.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::io;
use std::ptr::null_mut;
use std::sync::LazyLock;
use std::time::Duration;

use libloading::Library;

pub(super) const RATE: u32 = 48_000;

#[derive(Clone, Copy)]
pub(super) enum Way {
    Playback = 0,
    Capture = 1,
}

const FORMAT_FLOAT: c_int = if cfg!(target_endian = "little") {
    14
} else {
    15
};
const ACCESS_INTERLEAVED: c_int = 3;

type Pcm = *mut c_void;
/// The last argument is a `va_list`, which is never read.
type ErrorHandler =
    extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);

struct Alsa {
    route_errors: unsafe extern "C" fn(ErrorHandler) -> *mut c_void,
    open: unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int,
    set_params: unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int,
    delay: unsafe extern "C" fn(Pcm, *mut c_long) -> c_int,
    write: unsafe extern "C" fn(Pcm, *const c_void, c_ulong) -> c_long,
    read: unsafe extern "C" fn(Pcm, *mut c_void, c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int,
    close: unsafe extern "C" fn(Pcm) -> c_int,
    _library: Library,
}

static ALSA: LazyLock<Result<Alsa, libloading::Error>> = LazyLock::new(|| {
    // SAFETY: this is the system's library, each type is that of its headers, and it stays loaded.
    unsafe {
        let library = Library::new("libasound.so.2")?;
        Ok(Alsa {
            route_errors: *library.get(b"snd_lib_error_set_local")?,
            open: *library.get(b"snd_pcm_open")?,
            set_params: *library.get(b"snd_pcm_set_params")?,
            delay: *library.get(b"snd_pcm_delay")?,
            write: *library.get(b"snd_pcm_writei")?,
            read: *library.get(b"snd_pcm_readi")?,
            recover: *library.get(b"snd_pcm_recover")?,
            close: *library.get(b"snd_pcm_close")?,
            _library: library,
        })
    }
});

/// An open device, which takes or gives frames of two floats.
pub(super) struct Device {
    alsa: &'static Alsa,
    /// Open until it is dropped.
    pcm: Pcm,
}

impl Device {
    pub fn open(way: Way, buffer: Duration) -> io::Result<Self> {
        extern "C" fn ignore(
            _: *const c_char,
            _: c_int,
            _: *const c_char,
            _: c_int,
            _: *const c_char,
            _: *mut c_void,
        ) {
        }
        let alsa = (ALSA.as_ref()).map_err(|error| io::Error::other(error.to_string()))?;
        let mut pcm = null_mut();
        // SAFETY: the name is terminated, and `pcm` is a place for the result.
        checked(unsafe {
            (alsa.route_errors)(ignore);
            (alsa.open)(&mut pcm, c"default".as_ptr(), way as c_int, 0)
        })?;
        let (device, micros) = (Self { alsa, pcm }, buffer.as_micros() as c_uint);
        // SAFETY: `pcm` is open.
        checked(unsafe {
            (alsa.set_params)(pcm, FORMAT_FLOAT, ACCESS_INTERLEAVED, 2, RATE, 1, micros)
        })?;
        Ok(device)
    }

    /// Samples that are written but not yet heard. After an error, which `write` will meet, none.
    pub fn queued(&self) -> usize {
        let mut delay = 0;
        // SAFETY: `pcm` is open, and `delay` is a place for the result.
        let status = unsafe { (self.alsa.delay)(self.pcm, &mut delay) };
        checked(status).map_or(0, |()| delay.clamp(0, RATE as c_long) as usize)
    }

    pub fn write(&self, samples: &[[f32; 2]]) -> io::Result<()> {
        self.transfer(samples.len(), |done| {
            let rest = &samples[done..];
            // SAFETY: `pcm` is open, and set to frames of two floats, of which there are that many.
            unsafe { (self.alsa.write)(self.pcm, rest.as_ptr().cast(), rest.len() as c_ulong) }
        })
    }

    pub fn read(&self, samples: &mut [[f32; 2]]) -> io::Result<()> {
        self.transfer(samples.len(), |done| {
            let rest = &mut samples[done..];
            // SAFETY: `pcm` is open, and set to frames of two floats, for that many of which there is room.
            unsafe { (self.alsa.read)(self.pcm, rest.as_mut_ptr().cast(), rest.len() as c_ulong) }
        })
    }

    fn transfer(&self, frames: usize, mut go_on: impl FnMut(usize) -> c_long) -> io::Result<()> {
        let (mut done, mut mended) = (0, false);
        while done < frames {
            match go_on(done) {
                count @ 0.. => done += count as usize,
                error if std::mem::replace(&mut mended, true) => checked(error as c_int)?,
                // SAFETY: `pcm` is open. This mends an underrun, an overrun or a suspension, and nothing else.
                error => checked(unsafe { (self.alsa.recover)(self.pcm, error as c_int, 1) })?,
            }
        }
        Ok(())
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: `pcm` is open, and is not used again.
        unsafe { (self.alsa.close)(self.pcm) };
    }
}

fn checked(status: c_int) -> io::Result<()> {
    match status {
        0.. => Ok(()),
        _ => Err(io::Error::from_raw_os_error(-status)),
    }
}
