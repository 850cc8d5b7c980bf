// The head's shaders. Lengths are in cm, with y up and z towards the viewer.

const VERTEX_SHADER = `#version 300 es
in vec3 position, normal, colour;
uniform mat3 turn;
uniform vec2 zoom;
out vec3 own, facing, tint;
out float height;

void main() {
  height = position.y + 0.6 * position.z; // level along the underside of the jaw
  float follows = 0.3 + 0.7 * smoothstep(-11.0, -4.0, height); // the neck turns less
  vec3 fromPivot = position - vec3(0, -1, 2);
  vec3 seen = mix(fromPivot, turn * fromPivot, follows) - vec3(0, 1.9, 0);
  own = normalize(normal);
  facing = mix(own, turn * own, follows);
  tint = colour;
  float depth = 1.0 - seen.z / 70.0;
  gl_Position = vec4(seen.xy * zoom, -seen.z / 30.0 * depth, depth);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision mediump float;
in vec3 own, facing, tint;
in float height;
uniform bool isEye;
uniform vec3 gaze, ground;
out vec4 pixel;

void main() {
  vec3 n = normalize(facing), light = normalize(vec3(-0.45, 0.55, 0.75));
  float lit = max(dot(n, light) * 0.8 + 0.2, 0.0);
  float shine = max(dot(n, normalize(light + vec3(0, 0, 1))), 0.0);
  vec3 colour;
  if (isEye) {
    float fromPupil = distance(normalize(own), gaze);
    vec3 iris = mix(vec3(0.2, 0.68, 0.58), vec3(0.03, 0.18, 0.2), smoothstep(0.2, 0.47, fromPupil));
    colour = mix(iris * smoothstep(0.17, 0.21, fromPupil), vec3(0.93), smoothstep(0.44, 0.49, fromPupil));
    colour *= (0.6 + 0.4 * n.z) * (1.0 - 0.55 * smoothstep(0.1, 0.5, own.y)); // the lid's shadow
    colour += smoothstep(0.993, 0.997, dot(n, normalize(vec3(-0.2, 0.14, 1))));
  } else {
    float rim = pow(1.0 - abs(n.z), 3.0) * smoothstep(-0.2, 0.8, n.x);
    colour = tint * (vec3(0.2, 0.23, 0.3) + vec3(0.9, 0.85, 0.78) * lit + rim * vec3(0.25, 0.85, 0.65));
    colour += 0.1 * pow(shine, 24.0) * tint;
    if (!gl_FrontFacing) colour = vec3(0.16, 0.05, 0.08); // inside the mouth
  }
  pixel = vec4(mix(ground, colour, smoothstep(-11.5, -6.0, height)), 1);
}`;
