/* Compiles files named NAME.ENTRY.PROFILE.hlsl with Windows' own compiler, as wgpu does. */

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <wchar.h>

int wmain(int count, wchar_t **files) {
    int failures = 0;
    for (int i = 1; i < count; i++) {
        char entry[100], profile[100];
        ID3DBlob *code = NULL, *errors = NULL;
        DWORD began = GetTickCount();
        if (swscanf(files[i], L"%*[^.].%99h[^.].%99h[^.]", entry, profile) != 2) return 2;
        HRESULT result = D3DCompileFromFile(files[i], NULL, NULL, entry, profile,
                                            D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &errors);
        printf("%s %6lu ms %ls\n", FAILED(result) ? "FAILED" : "ok", GetTickCount() - began, files[i]);
        if (FAILED(result) && errors) puts(ID3D10Blob_GetBufferPointer(errors));
        fflush(stdout);
        failures += FAILED(result);
    }
    return failures > 0;
}
