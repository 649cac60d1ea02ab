//! The C library. Its comments become the header's; `adapter` is its Rust side.
//!
//! Structures grow at their ends only. Every pointer must be valid, and every string end in NUL.
#![allow(unsafe_code, clippy::missing_safety_doc)]

mod adapter;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::process::ExitCode;
use std::time::Duration;

use troupe_plugin::{Input, Needs, Pose, Rig};

/// Step just ahead of the clock and get live input, instead of running ahead.
pub const TROUPE_LIVE: u32 = 1;
pub const TROUPE_NETWORK: u32 = 2;
pub const TROUPE_READ_FILES: u32 = 4;
pub const TROUPE_WRITE_FILES: u32 = 8;

/// The eye's position, and then the point that it looks at, in model space.
pub const TROUPE_INPUT_CAMERA: u32 = 1;
/// 1 for down or 0 for up. The target is `troupe_id("KeyW")`, `troupe_id("Space")` and so on.
pub const TROUPE_INPUT_KEY: u32 = 2;
/// Across and up the picture, each from -1 to 1.
pub const TROUPE_INPUT_POINTER: u32 = 3;
/// 1 for down or 0 for up. The target is the id of "Left", "Right" or "Middle".
pub const TROUPE_INPUT_POINTER_BUTTON: u32 = 4;
/// From -1 to 1. The target is the axis's number.
pub const TROUPE_INPUT_GAMEPAD_AXIS: u32 = 5;
/// 1 for down or 0 for up. The target is the button's number.
pub const TROUPE_INPUT_GAMEPAD_BUTTON: u32 = 6;
/// The show's speed: 1 is normal and 0 is paused.
pub const TROUPE_INPUT_SPEED: u32 = 7;
/// The numbers from `troupe ctl set`. The target is the id of their name.
pub const TROUPE_INPUT_VALUE: u32 = 8;

/// The library's own part of a rig.
pub struct TroupeRigData {
    rig: Rig,
    options: serde_json::Value,
}

/// The library's own part of a pose.
pub struct TroupePoseData(*mut Pose<'static>);

/// The model. It lasts as long as the plugin.
#[repr(C)]
pub struct TroupeRig {
    pub data: *const TroupeRigData,
    /// The model's `options` in the scene, as a JSON object.
    pub options: *const c_char,
    pub bone_count: usize,
    /// UTF-8.
    pub bone_names: *const *const c_char,
    /// -1 for a root. A parent may come after its child.
    pub parents: *const i32,
    /// As the bones of a pose.
    pub rest: *const [[f32; 4]; 3],
    pub morph_count: usize,
    pub morph_names: *const *const c_char,
    /// The factors that take model space to the stage, where Y is up and a unit is about 8 cm.
    pub to_stage: [f32; 3],
}

/// It lasts for one call.
#[repr(C)]
pub struct TroupePose {
    pub data: *mut TroupePoseData,
    /// For each bone, the three rows of its matrix in model space. Column 3 is its position.
    pub bones: *mut [[f32; 4]; 3],
    /// A weight for each morph.
    pub morphs: *mut f32,
}

/// How something now stands. Ignore the kinds that you do not know.
#[repr(C)]
pub struct TroupeInput {
    pub tick: u64,
    pub kind: u32,
    pub target: u32,
    pub values: [f32; 8],
}

/// One tick, of 60 in a second. It lasts for one call.
#[repr(C)]
pub struct TroupeStep {
    pub tick: u64,
    /// The show's motion frame, of 30 in a second.
    pub frame: f64,
    /// 1 is normal and 0 is paused.
    pub speed: f64,
    /// What arrived since the step before.
    pub inputs: *const TroupeInput,
    pub input_count: usize,
    /// A start or a seek: forget the past.
    pub reset: bool,
}

/// A plugin. Leave what it does not need zero. All calls come from one thread.
#[repr(C)]
pub struct TroupePlugin {
    /// `sizeof(TroupePlugin)`.
    pub size: u32,
    /// `TROUPE_LIVE` and the like.
    pub needs: u32,
    /// How long `create` may take, if over 3 s.
    pub startup_ms: u32,
    /// The cap on address space, if not 2048.
    pub memory_mb: u32,
    /// Returns the `self` of the other calls. The place to open files and sockets.
    pub create: Option<unsafe extern "C" fn(rig: *const TroupeRig) -> *mut c_void>,
    /// Changes the pose that the model's motions made. Hair and cloth then follow it.
    pub before_physics: Option<
        unsafe extern "C" fn(self_: *mut c_void, step: *const TroupeStep, pose: *mut TroupePose),
    >,
    /// Has the last word on the pose.
    pub after_physics: Option<
        unsafe extern "C" fn(self_: *mut c_void, step: *const TroupeStep, pose: *mut TroupePose),
    >,
    /// Points `state` at the plugin's whole state and sets `size`, or returns false. The bytes
    /// are copied before the next call.
    pub save: Option<
        unsafe extern "C" fn(
            self_: *mut c_void,
            state: *mut *const c_void,
            size: *mut usize,
        ) -> bool,
    >,
    /// Takes back a state from `save`, which may not be aligned.
    pub restore:
        Option<unsafe extern "C" fn(self_: *mut c_void, state: *const c_void, size: usize) -> bool>,
}

/// The whole of a plugin's program: return it from `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_main(
    plugin: *const TroupePlugin,
    argc: c_int,
    argv: *const *mut c_char,
) -> c_int {
    // SAFETY: zeros are valid for every field. The caller's structure, which may be from an older
    // header, has as many bytes as its first field says; `argv` has `argc` strings.
    let (plugin, arguments) = unsafe {
        let mut own: TroupePlugin = std::mem::zeroed();
        let size = (plugin.cast::<u32>().read() as usize).min(size_of::<TroupePlugin>());
        std::ptr::copy_nonoverlapping(plugin.cast::<u8>(), (&raw mut own).cast(), size);
        let arguments = std::slice::from_raw_parts(argv, argc as usize);
        (own, arguments.iter().map(|&it| text(it).into()))
    };
    if plugin.size == 0 {
        troupe_plugin::fail("set TroupePlugin.size to sizeof(TroupePlugin)");
    }
    let mut needs = Needs::default()
        .startup(Duration::from_millis(plugin.startup_ms.into()))
        .memory_mb(plugin.memory_mb);
    needs.live = plugin.needs & TROUPE_LIVE != 0;
    needs.network = plugin.needs & TROUPE_NETWORK != 0;
    needs.read_files = plugin.needs & TROUPE_READ_FILES != 0;
    needs.write_files = plugin.needs & TROUPE_WRITE_FILES != 0;
    let ending = troupe_plugin::main_with(arguments, needs, |setup| {
        adapter::Adapter::new(plugin, setup)
    });
    (ending != ExitCode::SUCCESS).into()
}

/// Ends the process, with a reason for the status. It does not return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_fail(why: *const c_char) {
    // SAFETY: the caller passes a string.
    troupe_plugin::fail(&unsafe { text(why) })
}

/// The target of inputs about the key, button or value of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_id(name: *const c_char) -> u32 {
    // SAFETY: the caller passes a string.
    Input::id(&unsafe { text(name) })
}

/// The number that the model's `options` have for a key, if they have one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_option(
    rig: *const TroupeRig,
    key: *const c_char,
    otherwise: f64,
) -> f64 {
    // SAFETY: the caller passes the rig that it was given, and a string.
    let (data, key) = unsafe { (&*(*rig).data, text(key)) };
    data.options[key].as_f64().unwrap_or(otherwise)
}

/// A bone by its own name, or by VRM's for that part of a body ("head", "leftHand"); or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_find_bone(rig: *const TroupeRig, name: *const c_char) -> i32 {
    // SAFETY: the caller passes the rig that it was given, and a string.
    let (rig, name) = unsafe { (&(*(*rig).data).rig, text(name)) };
    rig.find_bone(&name).map_or(-1, |bone| bone as i32)
}

/// A morph by its own name, or by VRM's for that expression ("blink", "aa"); or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_find_morph(rig: *const TroupeRig, name: *const c_char) -> i32 {
    // SAFETY: the caller passes the rig that it was given, and a string.
    let (rig, name) = unsafe { (&(*(*rig).data).rig, text(name)) };
    rig.find_morph(&name).map_or(-1, |morph| morph as i32)
}

/// Turns a bone about its own origin and then moves it, with all that hangs from it. `rotation` is
/// a unit quaternion (x, y, z, w) and `offset` three floats, both in model space; either may be
/// NULL. A bone that the rig lacks is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn troupe_move_bone(
    rig: *const TroupeRig,
    pose: *mut TroupePose,
    bone: i32,
    rotation: *const f32,
    offset: *const f32,
) {
    // SAFETY: the caller passes the rig and the pose that it was given, during the call that it
    // was given the pose for, and arrays of those lengths.
    let (rig, pose, rotation, offset) = unsafe {
        (
            &(*(*rig).data).rig,
            &mut *(*(*pose).data).0,
            rotation.cast::<[f32; 4]>().as_ref().copied(),
            offset.cast::<[f32; 3]>().as_ref().copied(),
        )
    };
    if (bone as usize) < rig.bone_count() {
        let rotation = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        let offset = offset.unwrap_or_default();
        troupe_plugin::move_bone(rig, pose, bone as usize, rotation, offset);
    }
}

unsafe fn text(string: *const c_char) -> String {
    // SAFETY: as its callers say.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into()
}
