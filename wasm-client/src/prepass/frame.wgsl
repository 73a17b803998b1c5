// The GPU version of shared/core/src/prepass.rs. One invocation inks one pixel.

struct Settings {
    // For each channel: the scale, then the offset in x and y.
    placements: array<vec4f, 2>,
    side: f32,
    reach: f32,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> segments: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> pixels: array<u32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) pixel: vec3u) {
    let side = u32(settings.side);
    if pixel.x >= side || pixel.y >= side {
        return;
    }
    let placement = settings.placements[pixel.z];
    let centre = vec2f(pixel.xy) + 0.5;
    var nearest = settings.reach;
    for (var index = 0u; index < arrayLength(&segments); index++) {
        let ends = segments[index] * placement.x + placement.yzyz;
        let along = ends.zw - ends.xy;
        let from_start = centre - ends.xy;
        let share = saturate(dot(from_start, along) / max(dot(along, along), 1e-12));
        nearest = min(nearest, length(from_start - along * share));
    }
    let ink = saturate(settings.reach - nearest);
    pixels[(pixel.z * side + pixel.y) * side + pixel.x] = u32(ink * 255.0 + 0.5);
}
