"""The declarations of troupe.h."""

import ctypes as c
from pathlib import Path

Floats = c.POINTER(c.c_float)


class Rig(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("options", c.c_char_p),
        ("bone_count", c.c_size_t),
        ("bone_names", c.POINTER(c.c_char_p)),
        ("parents", c.POINTER(c.c_int32)),
        ("rest", Floats),
        ("morph_count", c.c_size_t),
        ("morph_names", c.POINTER(c.c_char_p)),
        ("to_stage", c.c_float * 3),
    ]


class Pose(c.Structure):
    _fields_ = [("data", c.c_void_p), ("bones", c.c_void_p), ("morphs", c.c_void_p)]


class Input(c.Structure):
    _fields_ = [
        ("tick", c.c_uint64),
        ("kind", c.c_uint32),
        ("target", c.c_uint32),
        ("values", c.c_float * 8),
    ]


class Step(c.Structure):
    _fields_ = [
        ("tick", c.c_uint64),
        ("frame", c.c_double),
        ("speed", c.c_double),
        ("inputs", c.POINTER(Input)),
        ("input_count", c.c_size_t),
        ("reset", c.c_bool),
    ]


Create = c.CFUNCTYPE(c.c_void_p, c.c_void_p)
Stage = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_void_p)
Save = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_void_p, c.c_void_p)
Restore = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_void_p, c.c_size_t)


class Plugin(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("needs", c.c_uint32),
        ("startup_ms", c.c_uint32),
        ("memory_mb", c.c_uint32),
        ("create", Create),
        ("before_physics", Stage),
        ("after_physics", Stage),
        ("save", Save),
        ("restore", Restore),
    ]


LIVE, NETWORK, READ_FILES, WRITE_FILES = 1, 2, 4, 8

library = c.CDLL(str(Path(__file__).with_name("troupe_c.library")))
library.troupe_main.argtypes = [c.POINTER(Plugin), c.c_int, c.POINTER(c.c_char_p)]
library.troupe_fail.argtypes = [c.c_char_p]
library.troupe_id.argtypes = [c.c_char_p]
library.troupe_id.restype = c.c_uint32
library.troupe_find_bone.argtypes = [c.c_void_p, c.c_char_p]
library.troupe_find_morph.argtypes = [c.c_void_p, c.c_char_p]
library.troupe_move_bone.argtypes = [c.c_void_p, c.c_void_p, c.c_int32, Floats, Floats]
library.troupe_move_bone.restype = None
