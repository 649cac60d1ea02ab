/* Write a simulation for Troupe in C. Generated from ../src/lib.rs: do not edit. */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Step just ahead of the clock and get live input, instead of running ahead.
#define TROUPE_LIVE 1

#define TROUPE_NETWORK 2

#define TROUPE_READ_FILES 4

#define TROUPE_WRITE_FILES 8

// The eye's position, and then the point that it looks at, in model space.
#define TROUPE_INPUT_CAMERA 1

// 1 for down or 0 for up. The target is `troupe_id("KeyW")`, `troupe_id("Space")` and so on.
#define TROUPE_INPUT_KEY 2

// Across and up the picture, each from -1 to 1.
#define TROUPE_INPUT_POINTER 3

// 1 for down or 0 for up. The target is the id of "Left", "Right" or "Middle".
#define TROUPE_INPUT_POINTER_BUTTON 4

// From -1 to 1. The target is the axis's number.
#define TROUPE_INPUT_GAMEPAD_AXIS 5

// 1 for down or 0 for up. The target is the button's number.
#define TROUPE_INPUT_GAMEPAD_BUTTON 6

// The show's speed: 1 is normal and 0 is paused.
#define TROUPE_INPUT_SPEED 7

// The numbers from `troupe ctl set`. The target is the id of their name.
#define TROUPE_INPUT_VALUE 8

// The library's own part of a pose.
typedef struct TroupePoseData TroupePoseData;

// The library's own part of a rig.
typedef struct TroupeRigData TroupeRigData;

// The model. It lasts as long as the plugin.
typedef struct TroupeRig {
  const struct TroupeRigData *data;
  // The model's `options` in the scene, as a JSON object.
  const char *options;
  size_t bone_count;
  // UTF-8.
  const char *const *bone_names;
  // -1 for a root. A parent may come after its child.
  const int32_t *parents;
  // As the bones of a pose.
  const float (*rest)[3][4];
  size_t morph_count;
  const char *const *morph_names;
  // The factors that take model space to the stage, where Y is up and a unit is about 8 cm.
  float to_stage[3];
} TroupeRig;

// How something now stands. Ignore the kinds that you do not know.
typedef struct TroupeInput {
  uint64_t tick;
  uint32_t kind;
  uint32_t target;
  float values[8];
} TroupeInput;

// One tick, of 60 in a second. It lasts for one call.
typedef struct TroupeStep {
  uint64_t tick;
  // The show's motion frame, of 30 in a second.
  double frame;
  // 1 is normal and 0 is paused.
  double speed;
  // What arrived since the step before.
  const struct TroupeInput *inputs;
  size_t input_count;
  // A start or a seek: forget the past.
  bool reset;
} TroupeStep;

// It lasts for one call.
typedef struct TroupePose {
  struct TroupePoseData *data;
  // For each bone, the three rows of its matrix in model space. Column 3 is its position.
  float (*bones)[3][4];
  // A weight for each morph.
  float *morphs;
} TroupePose;

// A plugin. Leave what it does not need zero. All calls come from one thread.
typedef struct TroupePlugin {
  // `sizeof(TroupePlugin)`.
  uint32_t size;
  // `TROUPE_LIVE` and the like.
  uint32_t needs;
  // How long `create` may take, if over 3 s.
  uint32_t startup_ms;
  // The cap on address space, if not 2048.
  uint32_t memory_mb;
  // Returns the `self` of the other calls. The place to open files and sockets.
  void *(*create)(const struct TroupeRig *rig);
  // Changes the pose that the model's motions made. Hair and cloth then follow it.
  void (*before_physics)(void *self_, const struct TroupeStep *step, struct TroupePose *pose);
  // Has the last word on the pose.
  void (*after_physics)(void *self_, const struct TroupeStep *step, struct TroupePose *pose);
  // Points `state` at the plugin's whole state and sets `size`, or returns false. The bytes
  // are copied before the next call.
  bool (*save)(void *self_, const void **state, size_t *size);
  // Takes back a state from `save`, which may not be aligned.
  bool (*restore)(void *self_, const void *state, size_t size);
} TroupePlugin;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The whole of a plugin's program: return it from `main`.
int troupe_main(const struct TroupePlugin *plugin, int argc, char *const *argv);

// Ends the process, with a reason for the status. It does not return.
void troupe_fail(const char *why);

// The target of inputs about the key, button or value of that name.
uint32_t troupe_id(const char *name);

// The number that the model's `options` have for a key, if they have one.
double troupe_option(const struct TroupeRig *rig, const char *key, double otherwise);

// A bone by its own name, or by VRM's for that part of a body ("head", "leftHand"); or -1.
int32_t troupe_find_bone(const struct TroupeRig *rig, const char *name);

// A morph by its own name, or by VRM's for that expression ("blink", "aa"); or -1.
int32_t troupe_find_morph(const struct TroupeRig *rig, const char *name);

// Turns a bone about its own origin and then moves it, with all that hangs from it. `rotation` is
// a unit quaternion (x, y, z, w) and `offset` three floats, both in model space; either may be
// NULL. A bone that the rig lacks is left alone.
void troupe_move_bone(const struct TroupeRig *rig,
                      struct TroupePose *pose,
                      int32_t bone,
                      const float *rotation,
                      const float *offset);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
