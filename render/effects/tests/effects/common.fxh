// What the effects of these tests are made of.

float2 Size : VIEWPORTPIXELSIZE;
float4x4 ToClip : WORLDVIEWPROJECTION;
float4 Red = {1, 0, 0, 1}, Green = {0, 1, 0, 1}, Blue = {0, 0, 1, 1}, Clear = 0;
float One = 1;

struct Corner { float4 clip : POSITION; float2 uv : TEXCOORD0; };

Corner Cover(float4 at : POSITION, float2 uv : TEXCOORD0, uniform float depth) {
    Corner it = { at.xy, depth, 1, uv };
    return it;
}

// With several samples to a pixel, the usual quad covers only half of the top row and the left column.
Corner Beyond(float4 at : POSITION) {
    Corner it = { 2 * at.xy, 0, 1, 0, 0 };
    return it;
}

Corner Place(float4 at : POSITION, float2 uv : TEXCOORD0) {
    Corner it = { mul(at, ToClip), uv };
    return it;
}

float4 Flat(uniform float4 colour) : COLOR { return colour; }

// A colour given in bytes.
float4 Bytes(float r, float g, float b) { return float4(r, g, b, 255) / 255; }

// One number as three bytes, from -2048 in steps of 1/4096.
float4 Digits(float value) {
    float whole = floor(value), part = floor((value - whole) * 4096);
    return Bytes(floor((whole + 2048) / 16), (whole + 2048) % 16 * 16 + floor(part / 256), part % 256);
}

#define HEADER(order) float Header : STANDARDSGLOBAL < string ScriptClass = "scene"; string ScriptOrder = order; >;
#define POST HEADER("postprocess")
#define PIXEL(name, value) float4 name(float2 uv : TEXCOORD0, float2 at : VPOS) : COLOR { return value; }
#define SAMPLER(name, states) sampler name##Sampler = sampler_state { Texture = <name>; states };
#define TARGET(name, annotations) texture name : RENDERCOLORTARGET < annotations >; SAMPLER(name, )
#define READ(name) tex2D(name##Sampler, uv + 0.5 / Size)
#define SHADERS(vertex, pixel) VertexShader = compile vs_3_0 vertex; PixelShader = compile ps_3_0 pixel;
#define QUAD_OF(name, vertex, pixel, states) pass name < string Script = "Draw=Buffer;"; > { SHADERS(vertex, pixel) states }
#define QUAD_AT(name, depth, pixel, states) QUAD_OF(name, Cover(depth), pixel, states)
#define QUAD(name, pixel) QUAD_AT(name, 0, pixel, AlphaBlendEnable = false; AlphaTestEnable = false;)
#define SURFACE(pixel) pass { SHADERS(Place(), pixel) }
