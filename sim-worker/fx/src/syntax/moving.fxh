// What MikuMikuMoving declares for its effects. Here vertices come already skinned, only the first light
// is on, and it casts no shadow.

static const int MMM_LightCount = 3;
static const bool MMM_IsDinamicProjection = false;

struct MMM_SKINNING_INPUT {
    float4 Pos : POSITION;
    float4 BlendWeight : BLENDWEIGHT;
    float4 BlendIndices : BLENDINDICES;
    float3 Normal : NORMAL;
    float2 Tex : TEXCOORD0;
    float4 AddUV1 : TEXCOORD1;
    float4 AddUV2 : TEXCOORD2;
    float4 AddUV3 : TEXCOORD3;
    float4 AddUV4 : TEXCOORD4;
    float4 SdefC : TEXCOORD5;
    float3 SdefR0 : TEXCOORD6;
    float3 SdefR1 : TEXCOORD7;
    float EdgeWeight : TEXCOORD8;
    float Index : _INDEX;
};

struct MMM_SKINNING_OUTPUT {
    float4 Position;
    float3 Normal;
};

float4 MMM_SkinnedPosition(float4 at, float4 weights, float4 bones, float4 c, float3 r0, float3 r1) {
    return at;
}

MMM_SKINNING_OUTPUT MMM_SkinnedPositionNormal(
    float4 at, float3 normal, float4 weights, float4 bones, float4 c, float3 r0, float3 r1
) {
    MMM_SKINNING_OUTPUT skinned = { at, normal };
    return skinned;
}

float4x4 MMM_DynamicFov(float4x4 projection, float distance) { return projection; }

float MMM_GetDynamicFovEdgeRate(float distance) { return 1; }

float3 MMM_GetToonColor(float4 shade, float3 normal, float3 first, float3 second, float3 third) {
    return lerp(shade.rgb, 1, saturate(3 * dot(normalize(normal), -first)));
}

float3 MMM_GetSelfShadowToonColor(
    float4 shade, float3 normal, float4 first, float4 second, float4 third, bool is_soft, bool has_toon
) {
    return 1;
}
