//! A C plugin's calls, as a `Simulation` around the built-in one.

use std::error::Error;
use std::ffi::{CString, c_char, c_void};
use std::ptr;

use troupe_plugin::{Builtin, Entry, Input, Plan, Pose, Setup, Simulation, Step};

use crate::{
    TroupeInput, TroupePlugin, TroupePose, TroupePoseData, TroupeRig, TroupeRigData, TroupeStep,
};

const _: () = assert!(size_of::<TroupeInput>() == size_of::<Input>());

type Stage = unsafe extern "C" fn(*mut c_void, *const TroupeStep, *mut TroupePose);

pub struct Adapter {
    plugin: TroupePlugin,
    own: *mut c_void,
    builtin: Builtin,
}

impl Adapter {
    pub fn new(plugin: TroupePlugin, setup: &Setup) -> Result<Self, Box<dyn Error>> {
        let rig = describe(setup)?;
        // SAFETY: the plugin's own function gets what the header promises.
        let create = |create: unsafe extern "C" fn(_) -> _| unsafe { create(ptr::from_ref(rig)) };
        Ok(Self {
            own: plugin.create.map_or(ptr::null_mut(), create),
            plugin,
            builtin: Builtin::new(&setup.rig),
        })
    }
}

/// A process has one rig, which C may use until it ends, so nothing here is freed.
fn describe(Setup { rig, options, .. }: &Setup) -> Result<&'static TroupeRig, Box<dyn Error>> {
    fn array<T: 'static>(items: impl IntoIterator<Item = T>) -> *const T {
        Vec::from_iter(items).leak().as_ptr()
    }
    fn string(text: &str) -> *const c_char {
        let text = CString::new(text.replace('\0', ""));
        text.unwrap_or_default().into_raw()
    }
    let data = TroupeRigData {
        rig: rig.clone(),
        options: serde_json::from_str(options)
            .map_err(|error| format!("the options are not JSON: {error}"))?,
    };
    let bones = || 0..rig.bone_count();
    Ok(Box::leak(Box::new(TroupeRig {
        data: array([data]),
        options: string(options),
        bone_count: rig.bone_count(),
        bone_names: array(bones().map(|bone| string(rig.bone_name(bone)))),
        parents: array(bones().map(|bone| rig.parent(bone).map_or(-1, |parent| parent as i32))),
        rest: array(rig.rest_matrices()),
        morph_count: rig.morph_count(),
        morph_names: array((0..rig.morph_count()).map(|morph| string(rig.morph_name(morph)))),
        to_stage: rig.to_stage(),
    })))
}

fn call(stage: Stage, own: *mut c_void, step: &Step, pose: &mut Pose) {
    let step = TroupeStep {
        tick: step.tick,
        frame: step.frame,
        speed: step.speed,
        inputs: step.inputs.as_ptr().cast(),
        input_count: step.inputs.len(),
        reset: step.entry == Entry::Reset,
    };
    let (bones, morphs) = pose.parts_mut();
    let mut view = TroupePose {
        bones: bones.as_mut_ptr(),
        morphs: morphs.as_mut_ptr(),
        data: ptr::null_mut(),
    };
    let mut data = TroupePoseData(ptr::from_mut(pose).cast());
    view.data = &mut data;
    // SAFETY: the plugin's own function gets what the header promises, and all outlives the call.
    unsafe { stage(own, &step, &mut view) }
}

impl Simulation for Adapter {
    fn prepare(&mut self, plan: &Plan) {
        self.builtin.prepare(plan);
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let own = self.own;
        match self.plugin.before_physics {
            Some(stage) => self
                .builtin
                .step_with(step, pose, |pose| call(stage, own, step, pose)),
            None => self.builtin.step(step, pose),
        }
        if let Some(stage) = self.plugin.after_physics {
            call(stage, own, step, pose);
        }
    }

    /// The length of the plugin's part, that part, and the built-in simulation's.
    fn save(&self, state: &mut Vec<u8>) -> bool {
        let (mut bytes, mut size) = (ptr::null(), 0);
        // SAFETY: the plugin's own function gets what the header promises.
        let saves = |save: unsafe extern "C" fn(_, _, _) -> _| unsafe {
            save(self.own, &raw mut bytes, &raw mut size)
        };
        if !self.plugin.save.is_some_and(saves) {
            return false;
        }
        state.extend(size.to_le_bytes());
        if size > 0 {
            // SAFETY: the header asks for `size` bytes there, until the next call.
            state.extend(unsafe { std::slice::from_raw_parts(bytes.cast::<u8>(), size) });
        }
        self.builtin.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        let parts = state
            .split_first_chunk()
            .and_then(|(size, rest)| rest.split_at_checked(usize::from_le_bytes(*size)));
        let Some(((own, builtin), restore)) = parts.zip(self.plugin.restore) else {
            return false;
        };
        // SAFETY: the plugin's own function gets what the header promises.
        let restored = unsafe { restore(self.own, own.as_ptr().cast(), own.len()) };
        restored && self.builtin.restore(builtin)
    }
}
