// Each fragment shader documents the components of `coordinates`.
uniform mat4 clip_from_head;
in vec3 in_position, in_normal, in_albedo;
in vec4 in_coordinates;
out vec3 position, normal, albedo;
out vec4 coordinates;

void main() {
    position = in_position;
    normal = in_normal;
    albedo = in_albedo;
    coordinates = in_coordinates;
    gl_Position = clip_from_head * vec4(in_position, 1.0);
}
