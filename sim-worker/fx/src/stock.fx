// MMD's own shading. It follows `colour.wgsl` of the renderer, so that the two can share a picture.

float4x4 ToClip : WORLDVIEWPROJECTION;
float4x4 ToWorld : WORLD;
float4x4 ToView : VIEW;
float4x4 ToShadowMap : WORLDVIEWPROJECTION < string Object = "Light"; >;
float3 Eye : POSITION < string Object = "Camera"; >;
float3 Ray : DIRECTION < string Object = "Light"; >;
float3 Light : SPECULAR < string Object = "Light"; >;

float4 Diffuse : DIFFUSE;
float3 Ambient : EMISSIVE;
float4 SpcColor;
float3 Shade : TOONCOLOR;
float4 EdgeColour : EDGECOLOR;
float4 ShadowColour : GROUNDSHADOWCOLOR;
float4 BaseFactor : MULTIPLYINGTEXTURE;
float4 BaseTerm : ADDINGTEXTURE;
float4 SphereFactor : MULTIPLYINGSPHERETEXTURE;
float4 SphereTerm : ADDINGSPHERETEXTURE;
bool use_toon, use_spheremap, use_subtexture, spadd;

texture BaseTexture : MATERIALTEXTURE;
texture SphereTexture : MATERIALSPHEREMAP;
texture ToonTexture : MATERIALTOONTEXTURE;
sampler Base = sampler_state { Texture = <BaseTexture>; Filter = LINEAR; };
sampler Sphere = sampler_state { Texture = <SphereTexture>; Filter = LINEAR; };
sampler Toon = sampler_state { Texture = <ToonTexture>; Filter = LINEAR; AddressU = CLAMP; AddressV = CLAMP; };
sampler ShadowMap : register(s0);

struct Point {
    float4 clip : POSITION;
    float4 uvs : TEXCOORD0;
    float3 normal : TEXCOORD1;
    float3 towards_eye : TEXCOORD2;
    float3 in_map : TEXCOORD3;
};

Point SurfaceVertex(float4 at : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0, float2 second : TEXCOORD1) {
    Point it;
    it.clip = mul(at, ToClip);
    it.normal = normalize(mul(normal, (float3x3)ToWorld));
    float2 by_normal = 0.5 + float2(0.5, -0.5) * mul(it.normal, (float3x3)ToView).xy;
    it.uvs = float4(uv, use_subtexture ? second : by_normal);
    it.towards_eye = Eye - mul(at, ToWorld).xyz;
    it.in_map = mul(at, ToShadowMap).xyz;
    return it;
}

float3 Tinted(float3 texel, float4 factor, float4 term) {
    float3 scaled = lerp(1, texel * factor.rgb, factor.a);
    return saturate(scaled + (scaled - 1) * term.a) + term.rgb;
}

float Visibility(float3 in_map) {
    float2 uv = 0.5 + float2(0.5, -0.5) * in_map.xy;
    float behind = in_map.z - tex2Dlod(ShadowMap, float4(uv, 0, 0)).r;
    return any(saturate(uv) != uv) ? 1 : 1 - saturate(1500 * behind - 0.3);
}

float4 SurfacePixel(Point it, uniform bool shadowed) : COLOR {
    float3 normal = normalize(it.normal);
    float facing = dot(normal, -Ray);
    float reached = shadowed ? Visibility(it.in_map) : 1;
    float lit = shadowed ? min(reached, saturate(3 * facing)) : 1;
    float3 toon = shadowed ? lerp(Shade, 1, lit) : tex2Dlod(Toon, float4(0, 0.5 - 0.5 * facing, 0, 0)).rgb;
    float3 light = Light * (use_toon ? 1 : 0.5 + reached * max(facing, 0) / 0.6);
    float4 texel = tex2D(Base, it.uvs.xy);
    float3 colour = saturate(Diffuse.rgb * light + Ambient) * Tinted(texel.rgb, BaseFactor, BaseTerm);
    float3 sphere = Tinted(tex2D(Sphere, it.uvs.zw).rgb, SphereFactor, SphereTerm);
    if (use_spheremap) colour = spadd ? colour + sphere : colour * sphere;
    float shine = max(dot(normal, normalize(normalize(it.towards_eye) - Ray)), 1e-20);
    colour = colour * toon + SpcColor.rgb * pow(shine, SpcColor.w) * lit;
    return saturate(float4(colour, Diffuse.a * texel.a));
}

float4 FlatVertex(float4 at : POSITION) : POSITION { return mul(at, ToClip); }

float4 FlatPixel(uniform float4 colour) : COLOR { return saturate(colour); }

float4 DepthVertex(float4 at : POSITION, float2 uv : TEXCOORD0, out float3 carried : TEXCOORD0) : POSITION {
    float4 in_map = mul(at, ToShadowMap);
    carried = float3(uv, in_map.z);
    return in_map;
}

float4 DepthPixel(float3 carried : TEXCOORD0) : COLOR {
    clip(Diffuse.a * tex2D(Base, carried.xy).a - 0.5);
    return float4(carried.z, 0, 0, 1);
}

#define STEP(name, vertex, pixel) technique < string MMDPass = name; > { \
    pass { VertexShader = compile vs_3_0 vertex; PixelShader = compile ps_3_0 pixel; } }

STEP("object", SurfaceVertex(), SurfacePixel(false))
STEP("object_ss", SurfaceVertex(), SurfacePixel(true))
STEP("edge", FlatVertex(), FlatPixel(EdgeColour))
STEP("shadow", FlatVertex(), FlatPixel(ShadowColour))
STEP("zplot", DepthVertex(), DepthPixel())
