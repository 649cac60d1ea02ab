// The vertex shader of `utility.wgsl`.

struct Input {
    @location(0) l0: vec4f,
    @location(2) l2: vec4f,
}

struct Output {
    @builtin(position) position: vec4f,
    @location(0) l0: vec4f,
}

@vertex fn main(input: Input) -> Output {
    return Output(input.l0, input.l2);
}
