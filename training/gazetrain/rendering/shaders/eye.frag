// A surface between the lids, through which the eyeball is ray traced.
// coordinates: millimetres below the upper lid, millimetres above the lower lid, and the fraction
// of the distance from the inner corner to the outer.
uniform mat3 eye_from_head;
uniform vec3 eye_centre, iris_colour, sclera_colour, mucosa_colour;
uniform vec4 radii;            // eyeball, cornea, iris, pupil
uniform vec4 iris_material;    // limbus width, limbal ring darkness, fibre contrast, centre gain
uniform vec3 sclera_material;  // redness, caruncle size, occlusion at the outer corner
uniform vec2 lid_shadow;       // width, strength

const float CORNEAL_INDEX = 1.376;

// The distance along `ray` to a sphere about zero, or to the closest approach if there is no hit.
float intersect_sphere(vec3 origin, vec3 ray, float radius) {
    float closest = -dot(origin, ray);
    return closest - sqrt(max(closest * closest - dot(origin, origin) + radius * radius, 0.0));
}

vec3 compute_iris_albedo(vec2 point) {
    float radius = length(point);
    float fraction = radius / radii.z;
    float fibres = sample_noise(point / max(radius, 0.01) * 7.0 + 0.25 * radius).r - 0.5;
    vec3 base = iris_colour
              * (1.0 + iris_material.z * fibres + iris_material.w * smooth_ramp(0.4, 0.8, fraction));
    base *= 1.0 - iris_material.y * smooth_ramp(1.0, 0.72, fraction);
    return mix(base, vec3(0.004), smooth_ramp(radii.w - 0.2, radii.w + 0.2, radius));
}

void main() {
    vec3 head_ray = normalize(position - camera);
    vec3 origin = eye_from_head * (position - eye_centre);
    vec3 ray = eye_from_head * head_ray;
    float limbus_z = sqrt(radii.x * radii.x - radii.z * radii.z);
    vec3 cornea_centre = vec3(0.0, 0.0, limbus_z - sqrt(radii.y * radii.y - radii.z * radii.z));

    vec3 hit = origin + ray * intersect_sphere(origin, ray, radii.x);
    vec3 n = normalize(hit);
    vec3 cornea_hit = origin + ray * intersect_sphere(origin - cornea_centre, ray, radii.y);
    vec2 iris_point = hit.xy;
    if (cornea_hit.z > limbus_z && distance(cornea_hit, cornea_centre) < radii.y + 0.01) {
        hit = cornea_hit;
        n = normalize(hit - cornea_centre);
        vec3 refracted = refract(ray, n, 1.0 / CORNEAL_INDEX);
        iris_point = (hit + refracted * (hit.z - limbus_z + 0.5) / max(-refracted.z, 0.1)).xy;
    }

    float veins = smooth_ramp(0.0, 0.12, abs(sample_noise(hit.xy * vec2(0.3, 0.8)).g - 0.5));
    vec3 sclera = sclera_colour;
    sclera *= 1.0 - sclera_material.x * (0.5 + veins) * abs(n.x) * vec3(0.3, 1.0, 1.0);
    // The visible iris is slightly wider than it is high.
    float limbus_distance = length(hit.xy * vec2(1.0, 1.06)) - radii.z;
    float iris_mask = smooth_ramp(-iris_material.x, iris_material.x, limbus_distance);
    vec3 base = mix(sclera, compute_iris_albedo(iris_point), iris_mask * step(0.0, hit.z));
    float caruncle = smooth_ramp(sclera_material.y - 0.04, sclera_material.y + 0.04, coordinates.z);
    base = mix(base, mucosa_colour, caruncle);

    float visibility = 1.0 - lid_shadow.y * exp(-max(coordinates.x, 0.0) / lid_shadow.x);
    visibility *= 1.0 - 0.35 * lid_shadow.y * exp(-max(coordinates.y, 0.0));
    visibility *= 1.0 - sclera_material.z * smooth_ramp(1.05, 0.7, coordinates.z);
    n = n * eye_from_head;
    float key_visibility = compute_key_visibility(position + vec3(0.0, 0.0, 1.0));
    vec3 radiance = base
                  * compute_irradiance(normalize(n + vec3(0.0, 0.0, 0.5)), key_visibility, 0.5);
    radiance += compute_reflection(reflect(head_ray, n), key_visibility) * (0.4 + 0.6 * iris_mask);
    float tear_meniscus = gaussian((coordinates.y - 0.2) / 0.25)
                        * smooth_ramp(0.9, 0.5, sample_noise(position.xx * 0.5).a);
    radiance += tear_meniscus * key_colour * key_visibility * key_parameters.z * 0.25;
    colour = vec4(encode_colour(radiance * visibility), 1.0);
}
