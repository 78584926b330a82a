// Prepended to every fragment shader. All vectors are in head space, in millimetres.
uniform sampler2D noise_map;
uniform sampler2DShadow shadow_map;
uniform mat4 shadow_from_head;
uniform vec3 camera, key_direction, key_colour, fill_direction, fill_colour, screen_direction;
uniform vec3 key_parameters;     // penumbra width, angular radius, specular intensity
uniform vec4 ambient;            // colour, vertical gradient
uniform vec3 screen_parameters;  // half width and half height as tangents, brightness
uniform vec3 environment;        // brightness of the room's reflection, texture offset
uniform vec2 noise_offset;
in vec3 position, normal, albedo;
in vec4 coordinates;
out vec4 colour;

vec4 sample_noise(vec2 texel) { return textureLod(noise_map, texel / 64.0 + noise_offset, 0.0); }

float gaussian(float x) { return exp(-x * x); }

// A smoothstep that is 1 at `one_edge` and 0 at `zero_edge`, which may be in either order.
float smooth_ramp(float one_edge, float zero_edge, float x) {
    float t = clamp((x - zero_edge) / (one_edge - zero_edge), 0.0, 1.0);
    return t * t * (3.0 - 2.0 * t);
}

float compute_key_visibility(vec3 point) {
    vec3 centre = (shadow_from_head * vec4(point, 1.0)).xyz * 0.5 + vec3(0.5, 0.5, 0.494);
    vec3 offset = vec3(0.4, 1.0, 0.0) * key_parameters.x / 180.0;
    return 0.5 * (texture(shadow_map, centre + offset) + texture(shadow_map, centre - offset));
}

// `wrap` extends the light past the terminator, which approximates subsurface scattering.
vec3 compute_irradiance(vec3 n, float key_visibility, float wrap) {
    vec3 cosines = vec3(dot(n, key_direction), dot(n, fill_direction), dot(n, screen_direction));
    cosines = max(cosines + wrap, 0.0) / (1.0 + wrap);
    return key_colour * key_visibility * cosines.x + fill_colour * cosines.y
         + screen_parameters.z * cosines.z + ambient.rgb * (0.8 + ambient.a * n.y);
}

// The radiance along a reflected `ray`: of the screen, the room and the key light.
vec3 compute_reflection(vec3 ray, float key_visibility) {
    vec2 screen_point = ray.xy / max(ray.z, 0.05) - screen_direction.xy / screen_direction.z;
    vec2 mask = clamp((screen_parameters.xy - abs(screen_point)) * 30.0 + 0.5, 0.0, 1.0);
    vec4 pattern = textureLod(noise_map, ray.xy * vec2(0.05, 0.09) + environment.yz, 0.0);
    float radius = key_parameters.y;
    float key_mask = smooth_ramp(0.7 * radius, 1.3 * radius, distance(ray, key_direction));
    return vec3(0.85, 0.95, 1.1) * screen_parameters.z * mask.x * mask.y * (0.5 + pattern.g)
         + environment.x * smooth_ramp(0.8, 0.45, pattern.r)
         + key_colour * key_visibility * key_mask * key_parameters.z * 0.1 / radius;
}

// Tone mapping, and a gamma of 2.
vec3 encode_colour(vec3 radiance) { return sqrt(radiance / (1.0 + 0.4 * radiance)); }
