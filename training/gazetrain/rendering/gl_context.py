"""OpenGL resources: shader programs, vertex buffers and off-screen framebuffers."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np

from gazecore.arrays import Array, Image, Indices
from gazecore.errors import MissingDependencyError

Uniforms = dict[str, Any]

_NOISE_TEXTURE_UNIT = 0
_SHADOW_TEXTURE_UNIT = 1


class GlContext:
    """A headless OpenGL context, with the noise texture and the shadow map."""

    def __init__(self, shadow_map_px: int) -> None:
        settings: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
        try:
            self.gl = moderngl.create_context(standalone=True, **settings)
        except Exception as error:  # glcontext raises the base class
            raise MissingDependencyError(
                f"cannot start OpenGL ({error}): on Debian, install libegl1 and libgl1-mesa-dri"
            ) from error
        self.gl.blend_func = (moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA)
        noise = np.random.default_rng(0).integers(0, 256, (64, 64, 4), dtype=np.uint8)
        self.gl.texture((64, 64), 4, noise.tobytes()).use(_NOISE_TEXTURE_UNIT)
        shadow_map = self.gl.depth_texture((shadow_map_px, shadow_map_px))
        shadow_map.repeat_x = False
        shadow_map.repeat_y = False
        shadow_map.use(_SHADOW_TEXTURE_UNIT)
        self._shadow_framebuffer = self.gl.framebuffer(depth_attachment=shadow_map)
        self._framebuffers: dict[tuple[int, int], moderngl.Framebuffer] = {}

    def begin_shadow_pass(self) -> None:
        """Clear the shadow map, and make it the render target."""
        self._begin_pass(self._shadow_framebuffer, 0.0)

    def begin_colour_pass(self, size_px: tuple[int, int], background_grey: float) -> None:
        """Clear a framebuffer of `size_px`, and make it the render target."""
        if size_px not in self._framebuffers:
            self._framebuffers[size_px] = self.gl.simple_framebuffer(size_px)
        self._begin_pass(self._framebuffers[size_px], background_grey)

    @contextmanager
    def cull_back_faces(self) -> Iterator[None]:
        """Enable back-face culling within the block."""
        self.gl.front_face = "cw"  # y points down in the image
        self.gl.enable(moderngl.CULL_FACE)
        yield
        self.gl.disable(moderngl.CULL_FACE)

    def enable_blending(self) -> None:
        """Blend with premultiplied alpha for the rest of the pass."""
        self.gl.enable(moderngl.BLEND)

    def read_rgba(self) -> Image:
        """Return the pixels of the render target."""
        width_px, height_px = self.gl.fbo.size
        pixels = np.frombuffer(self.gl.fbo.read(components=4), np.uint8)
        return pixels.reshape(height_px, width_px, 4)

    def _begin_pass(self, framebuffer: moderngl.Framebuffer, grey: float) -> None:
        framebuffer.use()
        framebuffer.clear(grey, grey, grey)
        self.gl.enable_only(moderngl.DEPTH_TEST)


class Drawable:
    """Geometry with a fragment shader. Vertex attributes are named as in `surface.vert`."""

    def __init__(
        self, context: GlContext, shader_name: str, primitive: int = moderngl.TRIANGLES
    ) -> None:
        self._gl = context.gl
        self._primitive = primitive
        self._program = self._gl.program(
            _read_shader_source("surface.vert"),
            _read_shader_source("light.glsl", f"{shader_name}.frag"),
        )
        # The active uniforms and attributes.
        self._members: dict[str, Any] = {name: self._program[name] for name in self._program}
        self._vertex_buffers: dict[str, tuple[moderngl.Buffer, str]] = {}
        self._index_buffer: moderngl.Buffer | None = None
        self._vertex_array: moderngl.VertexArray | None = None
        self.set_uniforms({"noise_map": _NOISE_TEXTURE_UNIT, "shadow_map": _SHADOW_TEXTURE_UNIT})

    def set_uniforms(self, uniforms: Uniforms) -> None:
        """Set those of `uniforms` that this shader uses."""
        for name in uniforms.keys() & self._members.keys():
            value = uniforms[name]
            if isinstance(value, int):
                self._members[name].value = value
            else:
                self._members[name].write(np.asarray(value, np.float32).tobytes("F"))

    def set_triangles(self, triangles: Indices) -> None:
        """Set the index buffer. This must precede the first `draw`."""
        self._index_buffer = self._gl.buffer(triangles.astype(np.int32).tobytes())

    def set_attributes(self, **attributes: Array) -> None:
        """Upload those of the vertex `attributes` that this shader uses."""
        for short_name, values in attributes.items():
            name = f"in_{short_name}"
            data = np.ascontiguousarray(values, np.float32)
            if name in self._vertex_buffers:
                self._vertex_buffers[name][0].write(data)
            elif name in self._members:
                self._vertex_buffers[name] = (self._gl.buffer(data), f"{data.shape[-1]}f")

    def draw(self, clip_from_head: Array, first_index: int = 0, index_count: int = -1) -> None:
        """Draw `index_count` vertices from `first_index`, by default all."""
        if self._vertex_array is None:
            bindings = [(*buffer, name) for name, buffer in self._vertex_buffers.items()]
            self._vertex_array = self._gl.vertex_array(self._program, bindings, self._index_buffer)
        self.set_uniforms({"clip_from_head": clip_from_head})
        self._vertex_array.render(self._primitive, index_count, first_index)


def _read_shader_source(*file_names: str) -> str:
    directory = files(__package__) / "shaders"
    return "#version 330\n" + "".join((directory / name).read_text("utf-8") for name in file_names)
