// The shadow pass writes only the depth buffer.
void main() {}
