// coordinates: x and y on the neutral head, distance to the lid margin, upper-lid weight.
uniform vec3 hair_colour, mucosa_colour;
uniform vec4 lash_colour;
uniform vec4 liner;          // upper and lower lash line opacity, its width, waterline opacity
uniform vec4 brow;           // height, half thickness, arch, density
uniform vec3 crease;         // distance from the upper lid, width, darkness
uniform vec3 wrinkles;       // distance and darkness of the lower furrow, darkness of fine lines
uniform vec3 skin_material;  // noise contrast, specular intensity, specular exponent

void main() {
    float outward = abs(coordinates.x) - 31.5;
    float lid_distance = coordinates.z;
    float upper_weight = coordinates.w;
    vec4 skin_noise = sample_noise(coordinates.xy * 0.7);
    vec4 wrinkle_noise = sample_noise(vec2(coordinates.x * 0.13, lid_distance * 0.9));
    vec4 hair_noise = sample_noise(vec2(coordinates.x * 0.45, coordinates.y * 1.1 - outward * 0.4));
    vec3 base = albedo * (1.0 + skin_material.x * (skin_noise.r - 0.5));

    float eye_mask = smooth_ramp(11.0, 20.0, abs(outward));
    float crease_distance = crease.x * (1.0 - 0.002 * (outward - 3.0) * (outward - 3.0));
    float furrow_shade = wrinkles.y * gaussian((lid_distance - wrinkles.x) / 1.5);
    float crease_shade = crease.z * gaussian((lid_distance - crease_distance) / crease.y);
    base *= 1.0 - eye_mask * mix(furrow_shade, crease_shade, upper_weight);
    base *= 1.0 - wrinkles.z * smooth_ramp(0.9, 0.5, wrinkle_noise.g)
                * smooth_ramp(8.0, 16.0, lid_distance);

    float waterline = liner.w * smooth_ramp(0.1, 0.4, upper_weight)
                    * smooth_ramp(0.7, 1.3, lid_distance);
    // The lash line's opacity and width.
    vec2 line = mix(vec2(liner.y, 0.7 * liner.z), liner.xz, smooth_ramp(0.7, 0.4, upper_weight));
    float lash_line = line.x * smooth_ramp(0.7 * line.y, 1.3 * line.y, lid_distance);
    lash_line *= smooth_ramp(-7.0, -13.0, outward) * (0.92 + 0.08 * skin_noise.g);
    base = mix(mix(base, lash_colour.rgb, lash_line), mucosa_colour * 1.2, waterline);

    float brow_offset = coordinates.y - brow.x + brow.z * (outward - 4.0) * (outward - 4.0);
    float brow_distance = abs(brow_offset) / brow.y + 0.9 * (hair_noise.b - 0.5) + 0.012 * outward;
    float brow_mask = smooth_ramp(0.4, 1.4, brow_distance);
    base = mix(base, hair_colour, brow.w * brow_mask * smooth_ramp(17.0, 26.0, abs(outward - 3.0)));

    vec3 n = normalize(normal);
    vec3 view = normalize(camera - position);
    float key_visibility = compute_key_visibility(position + 1.5 * n);
    vec2 half_cosines = vec2(dot(n, normalize(view + key_direction)),
                             dot(n, normalize(view + fill_direction)));
    vec2 highlights = pow(max(half_cosines, 0.001), skin_material.zz) * skin_material.y
                    * (0.5 + skin_noise.b);
    vec3 specular = (key_colour * key_visibility * highlights.x + fill_colour * highlights.y)
                  * (1.0 - lash_line);
    colour = vec4(encode_colour(base * compute_irradiance(n, key_visibility, 0.3) + specular), 1.0);
}
