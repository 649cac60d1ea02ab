/* The model jumps in mid-dance, and its hair flies: press J or a gamepad's first button, or run
 * `troupe ctl set NAME hop 1`. `options = { height = 6 }` says how high, in the stage's units. */

#include <math.h>
#include <string.h>
#include <troupe.h>

static const float GRAVITY = 98, TICK = 1.0f / 60;

static const TroupeRig *rig;
static float launch;
static struct { float height, speed; } flight;

static void *create(const TroupeRig *model) {
    rig = model;
    launch = sqrtf(2 * GRAVITY * (float)troupe_option(rig, "height", 6));
    return NULL;
}

static bool asks_to_hop(const TroupeInput *input) {
    return input->values[0] > 0 &&
           ((input->kind == TROUPE_INPUT_KEY && input->target == troupe_id("KeyJ")) ||
            (input->kind == TROUPE_INPUT_GAMEPAD_BUTTON && input->target == 0) ||
            (input->kind == TROUPE_INPUT_VALUE && input->target == troupe_id("hop")));
}

static void hop(void *self, const TroupeStep *step, TroupePose *pose) {
    (void)self;
    if (step->reset) flight.height = flight.speed = 0;
    for (size_t i = 0; i < step->input_count; i++)
        if (asks_to_hop(&step->inputs[i]) && flight.height == 0) flight.speed = launch;

    flight.height = fmaxf(0, flight.height + flight.speed * TICK);
    flight.speed = flight.height > 0 ? flight.speed - GRAVITY * TICK : 0;
    for (size_t bone = 0; bone < rig->bone_count; bone++)
        pose->bones[bone][1][3] += flight.height / rig->to_stage[1];
}

static bool save(void *self, const void **state, size_t *size) {
    (void)self;
    *state = &flight;
    *size = sizeof flight;
    return true;
}

static bool restore(void *self, const void *state, size_t size) {
    (void)self;
    if (size == sizeof flight) memcpy(&flight, state, size);
    return size == sizeof flight;
}

int main(int argc, char **argv) {
    TroupePlugin plugin = {
        .size = sizeof plugin,
        .needs = TROUPE_LIVE,
        .create = create,
        .before_physics = hop,
        .save = save,
        .restore = restore,
    };
    return troupe_main(&plugin, argc, argv);
}
