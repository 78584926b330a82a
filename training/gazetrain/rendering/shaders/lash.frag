uniform vec4 lash_colour;  // alpha is the fraction of a line's width that a lash covers

void main() {
    vec3 radiance = lash_colour.rgb * (ambient.rgb + 0.5 * key_colour);
    colour = vec4(encode_colour(radiance), 1.0) * lash_colour.a;
}
