#version 450
// Paletted sprites, with an outline on the selected one.

layout(set = 0, binding = 0) uniform usampler2D sheet;
layout(set = 0, binding = 1) uniform Palette { vec4 colors[256]; } palette;

layout(location = 0) in vec2 texel;
layout(location = 1) flat in uint selected;
layout(location = 0) out vec4 color;

uint indexAt(ivec2 offset) {
    return texelFetch(sheet, ivec2(texel) + offset, 0).r;
}

// Written as a macro would be, so that `break` leaves early and the loop never repeats.
uint outlined(uint index) {
    do {
        if (index != 0 || selected == 0) break;
        uint around = indexAt(ivec2(1, 0)) | indexAt(ivec2(-1, 0));
        return around != 0 ? 255 : 0;
    } while (index == 0);
    return index;
}

void main() {
    uint index = outlined(indexAt(ivec2(0)));
    if (index == 0) discard;
    color = palette.colors[index];
}
