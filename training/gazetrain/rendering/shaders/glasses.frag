// One lens with its rim, half of the bridge and a hinge. The output has premultiplied alpha.
// coordinates: millimetres outward and upward from the lens centre, then along head x and y.
uniform vec4 rim_shape;      // half width, half height, superellipse exponent, half thickness
uniform vec4 rim_colour;     // alpha is the opacity of the lower rim, which some frames lack
uniform vec4 lens_material;  // reflection colour, curvature
uniform bool is_shadow_pass;

void main() {
    vec2 terms = pow(abs(coordinates.xy) / rim_shape.xy + 1e-4, rim_shape.zz);
    float signed_distance = (pow(terms.x + terms.y, 1.0 / rim_shape.z) - 1.0) * rim_shape.y;
    float bridge_distance = signed_distance > 0.0 ? abs(coordinates.y - 0.4 * rim_shape.y) : 99.0;
    float rim_distance = min(abs(signed_distance), bridge_distance) / rim_shape.w;
    float rim_mask = smooth_ramp(0.8, 1.2, rim_distance)
                   * mix(rim_colour.a, 1.0, smooth_ramp(1.0, -1.0, coordinates.y));
    if (is_shadow_pass) {
        if (rim_mask < 0.5) discard;
        return;
    }
    vec3 ray = normalize(position - camera);
    vec3 n = normalize(normal + vec3(coordinates.zy, 0.0) * lens_material.a);
    vec3 reflection = lens_material.rgb * compute_reflection(reflect(ray, n), 1.0)
                    * step(signed_distance, 0.0);
    float specular = gaussian(rim_distance * 2.5)
                   * smooth_ramp(0.9, 0.5, sample_noise(coordinates.xy * 0.12).r) * key_parameters.z;
    vec3 rim = encode_colour(rim_colour.rgb * compute_irradiance(n, 1.0, 0.5)
                             + 0.5 * specular * key_colour);
    // Blending follows encoding, so the glare's opacity must rise with its brightness.
    vec3 glare = encode_colour(reflection);
    float opacity = min(0.7 * glare.g, 1.0);
    colour = mix(vec4(glare * (0.45 + 0.5 * glare), opacity), vec4(rim, 1.0), rim_mask);
}
