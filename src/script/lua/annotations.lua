---@meta
-- What an Ennead script can use, described for the Lua language server. Nothing here is run.

---Three f32 numbers that never change: to alter one, make a new vector.
---@class vec3
---@field x number
---@field y number
---@field z number
---@operator add(vec3): vec3
---@operator sub(vec3): vec3
---@operator mul(vec3 | number): vec3
---@operator div(vec3 | number): vec3
---@operator idiv(vec3 | number): vec3
---@operator unm: vec3
local Vec3 = {}

---The distance from the origin.
---@return number
function Vec3:length() end

---The same direction at a length of 1. Zero stays zero.
---@return vec3
function Vec3:normalize() end

---The dot product.
---@param other vec3
---@return number
function Vec3:dot(other) end

---The cross product: x cross y is z.
---@param other vec3
---@return vec3
function Vec3:cross(other) end

---The distance to another point.
---@param other vec3
---@return number
function Vec3:distance(other) end

---The point `t` of the way to `other`.
---@param other vec3
---@param t number
---@return vec3
function Vec3:lerp(other, t) end

---A point, a direction or a linear colour. +y is up, and the axes are right-handed.
---@param x number
---@param y number
---@param z number
---@return vec3
function vec3(x, y, z) end

---A rotation, whose forward is its +z. `a * b` is `b` and then `a`; `q * v` turns a vector.
---@class quat
---@field x number
---@field y number
---@field z number
---@field w number
---@operator mul(quat): quat
---@operator mul(vec3): vec3
local Quat = {}

---The rotation `t` of the way to `other`, along the shorter arc.
---@param other quat
---@param t number
---@return quat
function Quat:slerp(other, t) end

---The rotation that undoes this one.
---@return quat
function Quat:inverse() end

---Makes rotations. Angles are in radians.
---@class QuatLibrary
---@field identity quat No rotation.
quat = {}

---Turns about z, then x, then y, all fixed axes.
---@param x number
---@param y number
---@param z number
---@return quat
function quat.euler(x, y, z) end

---Turns anticlockwise, as seen from the tip of `axis`.
---@param axis vec3
---@param angle number
---@return quat
function quat.axis_angle(axis, angle) end

---Points +z along `forward`, with +y as near to `up` as it can be. Never NaN.
---@param forward vec3
---@param up? vec3 +y if left out
---@return quat
function quat.look(forward, up) end

---A linear `vec3`, which glows above 1, or sRGB in hex such as `"#ff8800"`.
---@alias Color vec3 | string

---A linear colour from sRGB: three numbers from 0 to 1, or one hex string.
---@param r number
---@param g number
---@param b number
---@return vec3
---@overload fun(hex: string): vec3
function rgb(r, g, b) end

---A linear colour from hue, saturation and value, each from 0 to 1. The hue wraps round.
---@param h number
---@param s number
---@param v number
---@return vec3
function hsv(h, s, v) end

---Random values. Like `math.random`, they follow the run's seed.
---@class RandomLibrary
random = {}

---A number between two numbers, or a vector between two vectors with each component drawn apart.
---@generic T: number | vec3
---@param a T
---@param b T
---@return T
function random.between(a, b) end

---A number on the bell curve, with mean 0 and standard deviation 1.
---@return number
function random.normal() end

---A direction of length 1.
---@return vec3
function random.on_sphere() end

---A point in the ball of radius 1.
---@return vec3
function random.in_sphere() end

---Any rotation, each as likely as another.
---@return quat
function random.rotation() end

---Smooth noise, which is the same for every seed.
---@class NoiseLibrary
noise = {}

---Unity's `Mathf.PerlinNoise`: about 0 to 1, mirrored at zero, and repeating every 256.
---@param x number
---@param y number
---@return number
function noise.perlin(x, y) end

---Noise from -1 to 1, with features about one unit across.
---@param point vec3
---@return number
function noise.simplex(point) end

---Noise like `simplex`, whose pattern changes smoothly with `t` and drifts in no direction.
---@param point vec3
---@param t number a change of about 1 gives a new pattern
---@return number
function noise.simplex4(point, t) end

---A swirling flow that neither gathers nor spreads what it carries.
---@param point vec3
---@return vec3
function noise.curl(point) end

---@alias Ease fun(t: number): number

---Robert Penner's curves from 0 to 1. `_in` eases the start, `_out` the end and `_in_out` both.
---@class EaseLibrary
---@field linear Ease A straight line.
---@field quad_in Ease t squared, at the start.
---@field quad_out Ease t squared, at the end.
---@field quad_in_out Ease t squared, at both ends.
---@field cubic_in Ease t cubed, at the start.
---@field cubic_out Ease t cubed, at the end.
---@field cubic_in_out Ease t cubed, at both ends.
---@field quart_in Ease t to the fourth, at the start.
---@field quart_out Ease t to the fourth, at the end.
---@field quart_in_out Ease t to the fourth, at both ends.
---@field quint_in Ease t to the fifth, at the start.
---@field quint_out Ease t to the fifth, at the end.
---@field quint_in_out Ease t to the fifth, at both ends.
---@field sine_in Ease A quarter wave, at the start.
---@field sine_out Ease A quarter wave, at the end.
---@field sine_in_out Ease A quarter wave, at both ends.
---@field expo_in Ease Ten doublings, at the start.
---@field expo_out Ease Ten doublings, at the end.
---@field expo_in_out Ease Ten doublings, at both ends.
---@field circ_in Ease A quarter circle, at the start.
---@field circ_out Ease A quarter circle, at the end.
---@field circ_in_out Ease A quarter circle, at both ends.
---@field back_in Ease Overshoots a little, at the start.
---@field back_out Ease Overshoots a little, at the end.
---@field back_in_out Ease Overshoots a little, at both ends.
---@field elastic_in Ease Springs to and fro, at the start.
---@field elastic_out Ease Springs to and fro, at the end.
---@field elastic_in_out Ease Springs to and fro, at both ends.
---@field bounce_in Ease Bounces like a ball, at the start.
---@field bounce_out Ease Bounces like a ball, at the end.
---@field bounce_in_out Ease Bounces like a ball, at both ends.
ease = {}

---@alias EaseName
---| "linear"
---| "quad_in"
---| "quad_out"
---| "quad_in_out"
---| "cubic_in"
---| "cubic_out"
---| "cubic_in_out"
---| "quart_in"
---| "quart_out"
---| "quart_in_out"
---| "quint_in"
---| "quint_out"
---| "quint_in_out"
---| "sine_in"
---| "sine_out"
---| "sine_in_out"
---| "expo_in"
---| "expo_out"
---| "expo_in_out"
---| "circ_in"
---| "circ_out"
---| "circ_in_out"
---| "back_in"
---| "back_out"
---| "back_in_out"
---| "elastic_in"
---| "elastic_out"
---| "elastic_in_out"
---| "bounce_in"
---| "bounce_out"
---| "bounce_in_out"

---Triangles to draw or to sample. Indices count from 1.
---@class Mesh
---@field vertex_count integer How many vertices it has.
---@field triangle_count integer How many triangles it has.
local Mesh = {}

---A vertex's position.
---@param index integer
---@return vec3
function Mesh:vertex(index) end

---A vertex's unit normal.
---@param index integer
---@return vec3
function Mesh:normal(index) end

---The indices of a triangle's vertices.
---@param index integer
---@return integer, integer, integer
function Mesh:triangle(index) end

---A random point of the surface, even by area, and the normal there.
---@return vec3 point, vec3 normal
function Mesh:sample() end

---The same as `sample`, with the colour there. A mesh loaded without `materials` is white.
---@return vec3 point, vec3 normal, vec3 color
function Mesh:sample_color() end

---The nearest point of the surface, the normal of its triangle, and the distance to it.
---@param point vec3
---@param within? number Gives `nil` rather than look further than this.
---@param scale? number | vec3 Stretches the mesh first.
---@return vec3 point, vec3 normal, number distance
function Mesh:closest(point, within, scale) end

---Where a segment first meets the surface, from either side, and the normal of that triangle; or `nil`.
---@param from vec3
---@param to vec3
---@param scale? number | vec3 Stretches the mesh first.
---@return vec3? point, vec3 normal
function Mesh:cast(from, to, scale) end

---Makes meshes.
---@class MeshLibrary
mesh = {}

---A cube, one unit across.
---@return Mesh
function mesh.cube() end

---A sphere, one unit across.
---@return Mesh
function mesh.sphere() end

---A cone about the y axis, one unit across.
---@return Mesh
function mesh.cone() end

---A cylinder about the y axis, one unit across.
---@return Mesh
function mesh.cylinder() end

---A ring about the y axis, one unit across.
---@return Mesh
function mesh.torus() end

---An octahedron, one unit across.
---@return Mesh
function mesh.octahedron() end

---A flat, regular polygon, one unit across, that faces +z.
---@param sides integer 3 or more
---@return Mesh
function mesh.polygon(sides) end

---A flat square, one unit across, that faces +z.
---@return Mesh
function mesh.quad() end

---@class RingFields
---@field inner? number The hole's share of the radius; 0.5.
---@field arc? number How far it runs anticlockwise from +x, in radians; all the way round.

---A flat ring, one unit across, that faces +z. Its u runs along the arc, and its v outward.
---@param fields? RingFields
---@return Mesh
function mesh.ring(fields) end

---A sphere made of six square grids.
---@param resolution integer vertices along each grid's side, from 2 to 256
---@param radius? number | fun(direction: vec3): number 1 if left out
---@return Mesh
function mesh.cube_sphere(resolution, radius) end

---@class LoadFields
---@field center? boolean Moves the middle of the model to the origin.
---@field materials? boolean Keeps its base textures, and its vertex and material colours.

---Reads an OBJ or glTF file. Saving it reloads the effect.
---@param path string from the main script's folder
---@param fields? LoadFields
---@return Mesh
function mesh.load(path, fields) end

---@class MeshFields
---@field vertices vec3[] The positions.
---@field triangles integer[][] Three indices each, anticlockwise from the front.
---@field uvs? (vec3 | number[])[] Each vertex's place in a texture.
---@field colors? Color[] Each vertex's colour.

---A mesh of your own.
---@param fields MeshFields
---@return Mesh
function mesh.new(fields) end

---A picture to draw, to read or to sample.
---@class Image
---@field width integer In pixels.
---@field height integer In pixels.
---@field coverage number Its mean alpha, from 0 to 1.
---@field filter "linear" | "nearest" How it is read between the centres of pixels.
---@field wrap boolean Whether it repeats past its edges.
local Image = {}

---The linear colour and the alpha at a place. (0, 0) is the bottom left, and (1, 1) the top right.
---@param u number
---@param v number
---@return vec3 color, number alpha
function Image:at(u, v) end

---A random point, as likely as the picture is opaque there, and its colour. The picture is one unit
---high, centred on the origin, and faces +z.
---@return vec3 point, vec3 color
function Image:sample() end

---@class ImageFields
---@field filter? "linear" | "nearest" Whether neighbouring pixels are blended; `"linear"`.
---@field wrap? boolean Makes `at` repeat the picture, rather than its edges.

---@class TextFields
---@field font? string The path of a TTF, OTF or TTC file; DejaVu Sans Bold if left out.
---@field height? number Pixels for each line; 128.
---@field align? "left" | "center" | "right" Where shorter lines stand; `"center"`.

---The writable attributes, with any that the emitter adds in `attributes`.
---@class Attributes
---@field position vec3 Starts at the emitter's.
---@field rotation quat Starts as the emitter's.
---@field velocity vec3 Units a second; zero.
---@field spin vec3 Radians a second about the particle's own axes; zero.
---@field direction vec3 The unit direction that a shape sent it in; the emitter's +y.
---@field size number It is drawn at `size * scale`; 1.
---@field scale vec3 | any Stretches it along its own axes; 1. A number may be assigned.
---@field angle number Turn in the sprite's plane, or about a mesh's z; 0.
---@field roll number Radians a second added to `angle`; 0.
---@field frame number The flipbook's cell, from 0.
---@field color vec3 | any Linear; white. A hex string may be assigned.
---@field alpha number From 0, unseen, to 1, the default.
---@field lifetime number Seconds in this leg; 1. `math.huge` never ends.
---@field [string] any

---The particle that a hook is running for. It means nothing once the hook has returned.
---@class Particle: Attributes
---@field age number Seconds in this leg. Read-only.
---@field progress number `age / lifetime`, at most 1. Read-only.
---@field leg integer From 1; each `restart` adds one. Read-only.
---@field killed boolean Whether `kill` was called. Read-only.
---@field id integer Counts the emitter's births from 1, skipped ones too. Read-only.
---@field kind string Its kind's name. Read-only.
---@field index integer Its place, from 1, in its `emit` or burst. Read-only.
---@field count integer The size of its `emit` or burst. Read-only.
---@field previous vec3 Its position before this step, or where it last jumped to in it. Read-only.
---@field from Attributes The attributes at the start of the leg. Read-only.
---@field to Attributes The leg's targets; nil for an attribute that has none. Read-only.
local Particle = {}

---Ends the leg in this step: the remaining `process` entries are skipped, and `complete` runs.
function Particle:kill() end

---In `complete` or `each`, begins a new leg, for which `target` runs again.
---@param lifetime? number as before if left out
function Particle:restart(lifetime) end

---Moves it with no path between: no frame shows it half way, its trail is cut, and `previous` is the new position.
---@param position vec3
function Particle:teleport(position) end

---For a loop over the other particles of its emitter within a radius: `for q, offset, distance in p:near(1) do`.
---@param radius number
---@return NearLoop
function Particle:near(radius) end

---The closest other particle of its emitter, the way to it and its distance; or nil.
---@param radius? number any distance if left out
---@return Particle? q, vec3 offset, number distance
function Particle:nearest(radius) end

---The live particle of its emitter with this id, or nil.
---@param id number
---@return Particle? q
function Particle:get(id) end

---Gives each particle, read-only, with the way to it and its distance.
---@alias NearLoop fun(): Particle, vec3, number

---Attribute values. A pair `{ a, b }` is a range, drawn for each particle.
---@class Values
---@field position? vec3 | vec3[]
---@field rotation? quat | quat[]
---@field velocity? vec3 | vec3[]
---@field spin? vec3 | vec3[]
---@field direction? vec3 | vec3[]
---@field size? number | number[]
---@field scale? number | vec3 | (number | vec3)[]
---@field angle? number | number[]
---@field roll? number | number[]
---@field frame? number | number[]
---@field color? Color | Color[]
---@field alpha? number | number[]
---@field lifetime? number | number[]
---@field [string] any

---@class Given: Values
---@field kind? Kind | string | integer Takes the place of `select`.

---@alias Setter fun(p: Particle): Values?
---@alias Process fun(p: Particle, dt: number)
---@alias Visitor fun(p: Particle)

---Lists may be nested, and `false` is passed over.
---@alias Processes Process | Processes[] | false
---@alias Visitors Visitor | Visitors[] | false

---Named values, which come first, and a list of further hooks.
---@class Setters: Values
---@field [integer] Setter | Setters | false

---@class FlipbookFields
---@field columns? integer Cells across the image; 1.
---@field rows? integer Cells down it; 1.
---@field blend? boolean Mixes each cell into the next.
---@field loop? boolean Wraps round, or else holds the last cell; true.

---One pixel of a particle.
---@class Fragment
---@field color vec3 What would be drawn without this function.
---@field alpha number The same.
---@field uv vec3 x and y from 0 to 1, from the bottom left. On a trail or a ribbon, x runs from head to tail.
---@field uv_step vec3 How far x and y of `uv` move from one pixel to the next, for smooth edges.
---@field position vec3 In the world.
---@field normal vec3 In the world, on the side that is seen.
---@field view vec3 The unit direction toward the camera.

---Runs on the GPU, and gives the colour and the alpha to draw. A nil leaves that as it was.
---@alias Pixel fun(p: Particle, f: Fragment): Color | number | nil, number?
---@alias Pixels Pixel | Pixels[] | false

---@class StrandFields
---@field width? number | Curve | any[] A curve runs from head to tail. A trail's is in units, 0.1; a ribbon's scales `size`.
---@field color? Color | Curve | any[] In place of the particle's.
---@field texture? Image | string | false Its left edge is at the head.
---@field tile? number | false The length after which the texture repeats.
---@field align? "camera" | "rotation" | "upright" Which way it faces.
---@field pixel? Pixels Colours each pixel of it.

---@class TrailFields: StrandFields
---@field seconds? number How far back it reaches; 0.5.

---@class RibbonFields: StrandFields
---@field by? string An attribute. Particles that share its value make one ribbon.

---@class LinksFields
---@field within number Pairs that are closer than this are joined.
---@field width? number In world units; 0.05.

---@class LightFields
---@field radius number Where the light has faded to nothing.
---@field strength? number Scales the light, and not the particle; 1.

---@alias Blend "alpha" | "add" | "multiply" | "distort"

---What emitters and kinds both take. The emitter's hook runs first, and its look is the default.
---@class SharedFields
---@field name? string Unique. A reload matches emitters and kinds by it.
---@field init? Setter | Setters | false At birth: sets attributes, or returns a table of them.
---@field target? Setter | Setters | false At the start of each leg: gives the values to reach by its end.
---@field process? Processes On each step, after moving and tweening.
---@field complete? Visitors When a leg's time is up, or after `p:kill()`.
---@field ease? EaseName | Ease The curve of the targets that are set here; `"linear"`.
---@field mesh? Mesh | false Draws each particle as this mesh.
---@field lit? boolean Whether the mesh is shaded; true.
---@field sprite? "glow" | "disc" | "smoke" | "spark" | string | Image | false A built-in sprite, an image or its path.
---@field flipbook? FlipbookFields Cuts the image into cells, which `frame` picks.
---@field texture? Image | string | false An image for the mesh, or its path.
---@field filter? "linear" | "nearest" How the sprite's or the mesh's image is enlarged.
---@field align? "camera" | "velocity" | "rotation" | "upright" | "heading" What it faces or follows.
---@field blend? Blend Whether it covers what is behind, adds light, tints it or shifts it.
---@field pixel? Pixels Colours each pixel of the sprite or the mesh.
---@field pivot? vec3 | number[] The point that it turns and grows about, from -0.5 to 0.5.
---@field stretch? number Length that it gains for each unit of speed.
---@field soft? number | false The distance over which it fades into a solid mesh.
---@field order? integer A layer from -100 to 100, which overrides depth among translucent things; 0.
---@field shade? boolean Whether the sprite is shaded as a ball.
---@field light? LightFields | false Each particle lights shaded sprites and lit meshes with its colour.
---@field interpolate? boolean Whether frames between steps blend them; true.
---@field trail? TrailFields | false A band along each particle's path.
---@field ribbon? RibbonFields | boolean A band that joins the particles in order of id.
---@field links? LinksFields | false A line between each pair that is close.

---@class KindFields: SharedFields
---@field weight? number Its share of births when there is no `select`; 1.

---A sort of particle, to list in an emitter's `kinds`.
---@class Kind
---@field name string Its name.

---@class BurstFields
---@field time? number Seconds from the emitter's start; 0.
---@field count number How many are born.
---@field every? number Repeats it at this interval.

---@class EmitterFields: SharedFields
---@field kinds? Kind[] Without it there is one kind, `"default"`.
---@field select? fun(p: Particle): (Kind | string | integer | false | nil) Picks each birth's kind; nil skips the birth.
---@field attributes? table<string, number | Color | quat | boolean> Further attributes, with their defaults.
---@field capacity? number The most that may live at once, split evenly among the kinds.
---@field rate? number Births a second; 0.
---@field per_distance? number Births for each unit that the emitter moves; 0.
---@field bursts? BurstFields[] Births at set times.
---@field delay? number Puts off `rate`, `per_distance`, `bursts` and `duration` by so many seconds; 0.
---@field duration? number Stops `rate`, `per_distance` and `bursts` after so many seconds.
---@field limit? number Stops them after so many births.
---@field inherit? number The share of the emitter's velocity that each birth gains, after `init`; 0.
---@field position? vec3 Where particles start.
---@field rotation? quat How they start out turned.
---@field scale? vec3 | number Stretches the particles' space, when that is local.
---@field space? "world" | "local" In local space, particles move with the emitter.
---@field wrap? vec3 Keeps particles in a box of this size about the origin, by jumps. A zero component does not wrap.

---A source of particles.
---@class Emitter
---@field position vec3 Setting it moves the emitter there over the step, with births along the way.
---@field rotation quat How new particles are turned.
---@field scale vec3 | any Stretches the particles' space, when that is local. A number may be assigned.
---@field rate number Births a second.
---@field count integer How many are alive. Read-only.
---@field velocity vec3 How fast its position is being moved, teleports aside. Read-only.
---@field name string Read-only.
---@field finished boolean Nothing is alive, and its schedule will give no more. Read-only.
local Emitter = {}

---Pauses a timeline until the emitter has finished.
function Emitter:wait() end

---Gives birth at the emitter's present pose. It may be called from anywhere, hooks included.
---@param count number rounded down
---@param values? Given start attributes, which `init`'s named fields leave alone
function Emitter:emit(count, values) end

---Runs a function on every live particle now. Not for use in a hook.
---@param visit Visitor
function Emitter:each(visit) end

---Removes every particle, without `complete`. Not for use in a hook.
function Emitter:clear() end

---Moves the emitter with no births on the way.
---@param position vec3
function Emitter:teleport(position) end

---Takes a point through the emitter's scale, rotation and position, into the world.
---@param point vec3
---@return vec3
function Emitter:to_world(point) end

---Takes a point of the world into the emitter's own space.
---@param point vec3
---@return vec3
function Emitter:to_local(point) end

---For a loop over the live particles within a radius: `for q, offset, distance in e:near(point, 1) do`.
---@param position vec3 in the space of its particles
---@param radius number
---@return NearLoop
function Emitter:near(position, radius) end

---The closest live particle, the way to it and its distance; or nil.
---@param position vec3 in the space of its particles
---@param radius? number any distance if left out
---@return Particle? q, vec3 offset, number distance
function Emitter:nearest(position, radius) end

---The live particle with this id, read-only; or nil.
---@param id number
---@return Particle? q
function Emitter:get(id) end

---For a loop over every live particle, read-only: `for q in e:all() do`.
---@return fun(): Particle
function Emitter:all() end

---The sum of a number or a vec3 over the live particles.
---@param name string an attribute, "age" or "progress"
---@return any
function Emitter:sum(name) end

---The mean of a number or a vec3; nil if none is alive.
---@param name string an attribute, "age" or "progress"
---@return any
function Emitter:mean(name) end

---The least of a number, or of each of a vec3's components; nil if none is alive.
---@param name string an attribute, "age" or "progress"
---@return any
function Emitter:min(name) end

---The greatest of a number, or of each of a vec3's components; nil if none is alive.
---@param name string an attribute, "age" or "progress"
---@return any
function Emitter:max(name) end

---@class ObjectFields
---@field name? string Unique.
---@field mesh? Mesh A cube if left out.
---@field position? vec3 The origin if left out.
---@field rotation? quat None if left out.
---@field scale? vec3 | number 1 if left out.
---@field color? Color White if left out.
---@field alpha? number 1 if left out.
---@field visible? boolean True if left out.
---@field wireframe? boolean Draws only its edges.
---@field texture? Image | string | false An image, or its path.
---@field filter? "linear" | "nearest" How that is enlarged.
---@field pixel? Pixels Colours each pixel of it.
---@field lit? boolean Whether it is shaded; true.
---@field blend? Blend How it meets what is behind.
---@field order? integer A layer from -100 to 100, among translucent things; 0.
---@field soft? number | false The distance over which it fades into a solid mesh.

---A single mesh in the scene.
---@class Object
---@field name string Read-only.
---@field mesh Mesh What is drawn.
---@field position vec3 Where it is.
---@field rotation quat How it is turned.
---@field scale vec3 | any Its size along its own axes. A number may be assigned.
---@field color vec3 | any Linear. A hex string may be assigned.
---@field alpha number From 0, unseen, to 1.
---@field visible boolean Whether it is drawn.
---@field wireframe boolean Draws only its edges.

---@class CameraFields
---@field position? vec3 (0, 4, 16) if left out.
---@field target? vec3 The point that it looks at; the origin.
---@field fov? number The vertical angle of view in radians; pi / 4.
---@field up? vec3 What is up in the picture; +y.
---@field height? number | false Makes the view orthographic, that many units high.

---Where the effect is seen from. It can be set at any time.
---@class Camera
---@field position vec3 Where it is.
---@field target vec3 The point that it looks at.
---@field up vec3 What is up in the picture.
---@field fov number The vertical angle of view in radians.
---@field height? number Makes the view orthographic, that many units high.
local Camera = {}

---Makes this step's move a jump, which no frame shows half way.
function Camera:cut() end

---@class SunFields
---@field direction? vec3 Toward the sun.
---@field color? Color | number A number is white of that strength.

---@class SceneFields
---@field background? Color Behind everything.
---@field camera? CameraFields Where the view starts.
---@field bloom? number | boolean The strength of the glow around bright light; 1.
---@field sun? SunFields The main light.
---@field ambient? Color | number | false Even light from all round, in place of the studio's.
---@field persist? number | false The seconds in which earlier frames fade; `math.huge` for a canvas.
---@field hz? number Steps a second, from 1 to 10,000; 60.
---@field gpu? boolean Run each emitter that can on the GPU; false.
---@field prewarm? number Seconds that run before anything is shown; 0.
---@field reload? "keep" | "restart" | "replay" What a save does to the running effect.

---A parameter's default, followed by its details.
---@class ParameterFields
---@field [1]? number | boolean | vec3 | string | Curve
---@field range? number[] Two ends, such as `{ 1, 2 }`, in place of the default.
---@field intensity? number Multiplies a hex colour, which glows above 1.
---@field handle? boolean Lets a vec3 be dragged in the scene.
---@field min? number The slider's low end.
---@field max? number The slider's high end.
---@field step? number The slider's step.
---@field choices? string[] The strings that it may be.
---@field doc? string Shown beside the control.

---@alias Key
---| "space"
---| "left"
---| "right"
---| "up"
---| "down"
---| "enter"
---| "escape"
---| "tab"
---| "backspace"
---| "shift"
---| "control"
---| "alt"
---| "mouse_left"
---| "mouse_right"
---| "mouse_middle"

---The mouse and the keys.
---@class Input
---@field mouse vec3 x and y from 0 to 1, from the bottom left.
---@field pointer vec3 The point under the mouse, on the plane through the camera's target.
local Input = {}

---Whether a key or button is held: a letter, a digit, or one of the other names.
---@param key string | Key
---@return boolean
function Input.down(key) end

---@alias PixelNumber number | fun(p: Particle, f: Fragment): number
---@alias PixelColor Color | fun(p: Particle, f: Fragment): Color

---Ready functions for `pixel`.
---@class Looks
local Looks = {}

---@class LookDissolveFields
---@field amount? PixelNumber From 0, whole, to 1, gone; the particle's `progress`.
---@field image? Image | string A grey pattern, whose darkest parts go first; noise if left out.
---@field scale? PixelNumber The fineness of that noise; 3.
---@field edge? PixelNumber The width of the glowing edge, in shades of the pattern; 0.1.
---@field color? PixelColor The edge's.

---Eats the particle away along a pattern, with a glowing edge.
---@param fields? LookDissolveFields
---@return Pixel
function Looks.dissolve(fields) end

---@class LookScrollFields
---@field image Image | string An image that tiles, or its path.
---@field speed? vec3 | fun(p: Particle, f: Fragment): vec3 How far it slides in a second; vec3(1, 0, 0).
---@field scale? vec3 | PixelNumber How many times it repeats; 1.

---Tints and masks with an image that slides as the particle ages.
---@param fields LookScrollFields | Image | string
---@return Pixel
function Looks.scroll(fields) end

---@class LookRimFields
---@field color? PixelColor The light that is added.
---@field power? PixelNumber Higher makes it narrower; 3.
---@field hollow? boolean Makes the middle clear.

---Adds light where a surface turns away from the camera.
---@param fields? LookRimFields
---@return Pixel
function Looks.rim(fields) end

---@class LookRampFields
---@field colors Curve | any[] From black's colour to white's.
---@field image? Image | string A grey image; what is drawn so far if left out.

---Colours each grey from a curve.
---@param fields LookRampFields | Curve | any[]
---@return Pixel
function Looks.ramp(fields) end

---@class LookOpacityFields
---@field image? Image | string A grey image; the particle's own if left out.

---Takes the grey of an image as opacity.
---@param fields? LookOpacityFields | Image | string
---@return Pixel
function Looks.opacity(fields) end

---The effect.
---@class Fx
---@field time number Seconds at the end of this step; in a timeline, the moment that it woke.
---@field input Input The mouse and the keys.
---@field camera Camera Where the effect is seen from.
---@field look Looks Ready functions for `pixel`.
fx = {}

---Declares an emitter, while the script loads.
---@param fields EmitterFields
---@return Emitter
function fx.emitter(fields) end

---Declares a kind of particle, while the script loads.
---@param fields KindFields
---@return Kind
function fx.kind(fields) end

---@class GridFields
---@field name? string A reload keeps the values of a grid with the same name and shape.
---@field cells? integer[] How many along x and y, and along z for a volume; { 512, 288 }.
---@field size? vec3 The box. With two counts, a z of 0 leaves it open along z; vec3(16, 9, 0).
---@field position? vec3 The centre of the box.
---@field value? number | vec3 | fun(centre: vec3): number | vec3 What each cell holds at the start; 0.
---@field wrap? boolean Whether opposite faces are joined; false.
---@field decay? number Values fall as exp(-decay * t); 0.
---@field diffusion? number How fast values spread, in square units a second; 0.

---A field of numbers or vectors, which particles can read and add to.
---@class Grid
---@field name string Read-only.
---@field size vec3 The box. Read-only.
---@field position vec3 The centre of the box. Read-only.
local Grid = {}

---Adds to the cell that holds a position. It shows in the next step.
---@param position vec3
---@param value number | vec3
function Grid:add(position, value) end

---The value at a position, blended between cells' centres. It is zero outside the box.
---@param position vec3
---@return any value A number or a vec3, as the grid holds.
function Grid:at(position) end

---The direction in which a grid of numbers rises, as long as its rise for each unit.
---@param position vec3
---@return vec3
function Grid:gradient(position) end

---The sum of all cells.
---@return any sum A number or a vec3, as the grid holds.
function Grid:sum() end

---Sets every cell to zero at once, and drops this step's additions so far. Not in hooks.
function Grid:clear() end

---Declares a grid, while the script loads.
---@param fields GridFields
---@return Grid
function fx.grid(fields) end

---Adds a single mesh to the scene.
---@param fields ObjectFields
---@return Object
function fx.object(fields) end

---Sets up the scene. `hz`, `gpu`, `prewarm` and `reload` can be given only while the script loads.
---@param fields SceneFields
function fx.scene(fields) end

---@class DataFields
---@field columns? string[] The only fields to keep.
---@field types? table<string, "number" | "text"> What some columns hold, in place of what they seem to.
---@field decimal? "." | "," The mark before a fraction.
---@field separator? string The character between cells.
---@field header? integer | boolean The line that has the names; or `false` for none, which makes each record a list.
---@field encoding? string Such as "windows-1252", for a file that is not UTF-8 and has no byte-order mark.

---A read-only list of the records in a CSV, TSV or PLY file, or the value in a JSON file.
---@param path string Under the main script's folder, or an `--allow` one.
---@param options? DataFields
---@return any
function fx.data(path, options) end

---Declares values that the viewer's panel and `--set` can change. Returns their present values.
---@param defaults table<string, number | boolean | vec3 | string | Curve | ParameterFields>
---@return table<string, any>
function fx.params(defaults) end

---What the last load kept under this name, or else what `make` gives. Only a `"keep"` reload carries it over.
---@generic T
---@param name string
---@param make fun(): T Gives plain data: no functions, handles or metatables.
---@return T
function fx.keep(name, make) end

---A sound on the effect's clock: it begins when `fx.time` is 0.
---@class Sound
---@field duration number In seconds.
local Sound = {}

---The root mean square around `fx.time`. A sine of amplitude 1 gives 0.707.
---@return number
function Sound:level() end

---The root mean square between two frequencies, around `fx.time`.
---@param low_hz number
---@param high_hz number
---@return number
function Sound:band(low_hz, high_hz) end

---@class AudioFields
---@field loop? boolean Plays it over and over.
---@field volume? number Of what is heard, not of what is measured; 1.

---Reads a WAV, FLAC, MP3 or Ogg Vorbis file, which the viewer plays and `render` puts in an MP4.
---@param path string
---@param fields? AudioFields
---@return Sound
function fx.audio(path, fields) end

---Reads a PNG or JPEG file. Saving it reloads the effect.
---@param source string | Image a path from the main script's folder, or an image to read in another way
---@param fields? ImageFields
---@return Image
function fx.image(source, fields) end

---An image of white text on a clear ground. It may have several lines.
---@param text string | number
---@param fields? TextFields
---@return Image
function fx.text(text, fields) end

---The path of a file beside the module that calls this, for an image or a model.
---@param name string
---@return string
function fx.path(name) end

---Starts a timeline: a function that may pause with `fx.wait`.
---@param timeline fun()
function fx.run(timeline) end

---Pauses a timeline. Waits add up exactly; a wait of 0 ends in the next step.
---@param seconds number
function fx.wait(seconds) end

---Calls a function on each step, key press or click, or on an event that a host program or OSC sends.
---@param event string
---@param handler fun(values: table<string | integer, any>)
---@overload fun(event: "step", handler: fun(dt: number))
---@overload fun(event: "key", handler: fun(key: string))
---@overload fun(event: "click", handler: fun(point: vec3))
function fx.on(event, handler) end

---What may pass to a host or an instance.
---@alias Plain number | boolean | string | vec3 | quat

---Gives an event to the host program. It may be called from anywhere, hooks included.
---@param name string
---@param values? table<string, Plain>
function fx.send(name, values) end

---@class PlayFields
---@field position? vec3
---@field rotation? quat
---@field scale? number 1 if left out.
---@field speed? number Scales its `dt`; 1.
---@field seed? integer Without one, each instance differs.
---@field params? table<string, Plain | Curve | number[]> Values for a file's `fx.params`, or the argument of a function.

---@class Instance
---@field position vec3 Setting it moves the emitters, and leaves particles in world space behind.
---@field rotation quat
---@field scale number
---@field speed number 0 pauses it.
---@field finished boolean Nothing of it is alive, and nothing more can be born. Read-only.
local Instance = {}

---Sets one of its parameters.
---@param name string
---@param value Plain | Curve | number[]
function Instance:set(name, value) end

---Gives an event to its `fx.on` handlers.
---@param name string
---@param values? table<string, Plain>
function Instance:send(name, values) end

---Ends its births, and lets its particles live out.
function Instance:stop() end

---Removes it at once, with all that it has played.
function Instance:kill() end

---Pauses a timeline until the instance has finished.
function Instance:wait() end

---@class Effect
local Effect = {}

---Starts an instance, with its own locals, parameters and clock. Not for use in a hook.
---@param fields? PlayFields
---@return Instance
function Effect:play(fields) end

---Makes a script, or a function that declares emitters, objects and timelines, into an effect to be played.
---@param source string | fun(params: table<string, any>)
---@return Effect
function fx.effect(source) end

---A behaviour's argument may be a function that gives its present value.
---@alias LiveNumber number | fun(): number
---@alias LiveVector vec3 | fun(): vec3
---@alias LiveSize number | vec3 | fun(): (number | vec3)
---@alias Speed number | number[] | fun(): (number | number[])

---@class ShapeFields
---@field speed? Speed Adds `direction` times this number, or a draw from this range, to `velocity`; 0.

---For `init`. Each moves a particle to an even draw from a shape, and sets its `direction`.
---@class ShapeLibrary
shape = {}

---@class ShapeSphereFields: ShapeFields
---@field radius? LiveNumber 1 if left out.
---@field surface? boolean | fun(): boolean Only its skin.

---A ball. Particles leave outward.
---@param fields? ShapeSphereFields
---@return Setter
function shape.sphere(fields) end

---@class ShapeBoxFields: ShapeFields
---@field size? LiveSize Its edges; 1.

---A box, turned by the particle's `rotation`. Particles leave along its +y.
---@param fields? ShapeBoxFields
---@return Setter
function shape.box(fields) end

---@class ShapeDiscFields: ShapeFields
---@field radius? LiveNumber 1 if left out.
---@field axis? LiveVector What it faces; the particle's `direction`.

---A filled circle. Particles leave outward, in its plane.
---@param fields? ShapeDiscFields
---@return Setter
function shape.disc(fields) end

---@class ShapeRingFields: ShapeFields
---@field radius? LiveNumber 1 if left out.
---@field axis? LiveVector What it faces; the particle's `direction`.

---A circle's rim. Particles leave outward, in its plane.
---@param fields? ShapeRingFields
---@return Setter
function shape.ring(fields) end

---@class ShapeConeFields: ShapeFields
---@field angle? LiveNumber The most that a particle leans from the axis, in radians; 0.5.
---@field radius? LiveNumber The nozzle's; 0.
---@field axis? LiveVector What it faces; the particle's `direction`.

---A spray from a nozzle.
---@param fields? ShapeConeFields
---@return Setter
function shape.cone(fields) end

---@class ShapeLineFields: ShapeFields
---@field from? LiveVector (-0.5, 0, 0) if left out.
---@field to? LiveVector (0.5, 0, 0) if left out.

---A straight line, turned by the particle's `rotation`. Particles leave along that rotation's +y.
---@param fields? ShapeLineFields
---@return Setter
function shape.line(fields) end

---@class ShapeMeshFields: ShapeFields
---@field mesh Mesh | fun(): Mesh It is sampled by area.
---@field color? boolean | fun(): boolean Gives each particle the colour beneath it; false.
---@field scale? LiveNumber 1 if left out.

---A mesh's surface, turned by the particle's `rotation`. Particles leave along its normals.
---@param fields ShapeMeshFields
---@return Setter
function shape.mesh(fields) end

---@class ShapeImageFields: ShapeFields
---@field image Image | string | fun(): Image An image, or its path.
---@field size? LiveNumber Its height; 1.
---@field color? boolean | fun(): boolean Gives each particle the colour beneath it; true.

---A picture, turned by the particle's `rotation`. Particles are as dense as it is opaque, and leave along its +z.
---@param fields ShapeImageFields
---@return Setter
function shape.image(fields) end

---For `process`. Each changes `velocity`.
---@class ForceLibrary
force = {}

---A steady pull. A number pulls down, and a `vec3` its own way.
---@param g? LiveSize 9.8 if left out
---@return Process
function force.gravity(g) end

---Air resistance: speed falls as `exp(-k t)`.
---@param k LiveNumber
---@return Process
function force.drag(k) end

---@class ForceAttractFields
---@field position? LiveVector The origin if left out.
---@field strength? LiveNumber Units a second gained each second; 1.
---@field radius? LiveNumber Where the pull has faded to nothing; no limit.

---A pull toward a point, or a push if `strength` is negative.
---@param fields? ForceAttractFields
---@return Process
function force.attract(fields) end

---@class ForceVortexFields
---@field position? LiveVector The origin if left out.
---@field axis? LiveVector +y if left out.
---@field strength? LiveNumber Units a second gained each second; 1.

---A push around a line: anticlockwise, seen from the axis's tip.
---@param fields? ForceVortexFields
---@return Process
function force.vortex(fields) end

---@class ForceTurbulenceFields
---@field strength? LiveNumber Units a second gained each second; 1.
---@field frequency? LiveNumber Gusts are about 1 / frequency wide; 1.
---@field speed? LiveNumber How fast they change; 1.

---Gusts of curl noise.
---@param fields? ForceTurbulenceFields
---@return Process
function force.turbulence(fields) end

---@class ForceFlockFields
---@field radius? LiveNumber How far each sees; 1.
---@field alignment? LiveNumber The rate at which it takes on its neighbours' velocity; 2.
---@field cohesion? LiveNumber The pull to their middle, for each unit of distance; 1.
---@field separation? LiveNumber The push from each that is very close; 2.
---@field speed? LiveNumber A speed to return to; none.

---Steers as birds do.
---@param fields? ForceFlockFields
---@return Process
function force.flock(fields) end

---@class ForceRepelFields
---@field radius? LiveNumber Where the push has faded to nothing; 1.
---@field strength? LiveNumber Units a second gained each second from each that is very close; 1. Below 0 it pulls.
---@field emitter? Emitter | fun(): Emitter Whose particles push; its own.

---A push from each particle nearby.
---@param fields? ForceRepelFields
---@return Process
function force.repel(fields) end

---@class ForceSpringFields
---@field to fun(p: Particle): ... The ids of up to 16 particles. Nil, false and those not alive are passed over.
---@field length? number | fun(p: Particle, q: Particle): number At rest; 0.
---@field stiffness? LiveNumber Units a second gained each second, for each unit of stretch; 100.
---@field damping? LiveNumber The rate at which each end takes on the other's speed along the spring; 1.
---@field emitter? Emitter | fun(): Emitter Whose ids they are; its own.

---Springs to other particles. Each pulls only this end.
---@param fields ForceSpringFields
---@return Process
function force.spring(fields) end

---@class ForceFluidFields
---@field spacing? LiveNumber The distance between particles at rest; 0.1.
---@field stiffness? LiveNumber The speed of sound, which is held to 0.6 spacings a step; 20.
---@field viscosity? LiveNumber From 0.1 for water, the default, to several for syrup.
---@field cohesion? LiveNumber How much it holds together in drops, up to 1; 0.
---@field flat? boolean | fun(): boolean Whether the particles lie in one plane.

---A liquid. The emitter needs `attributes = { density = 1 }`.
---@param fields? ForceFluidFields
---@return Process[]
function force.fluid(fields) end

---@class ColliderFields
---@field position? LiveVector The origin if left out.
---@field margin? number | fun(p: Particle): number A particle's radius; 0.
---@field bounce? LiveNumber The share of the speed into the surface that comes back out; 0.5.
---@field friction? LiveNumber How much the surface slows sliding; 0.
---@field spin_drag? LiveNumber The rate at which `spin` and `roll` die away in contact; 0.
---@field on_hit? fun(p: Particle, normal: vec3, speed: number) Runs at each impact, with `p` at the contact.

---For `process`, after the forces. Each tests the whole path from `p.previous`.
---@class CollideLibrary
collide = {}

---@class CollidePlaneFields: ColliderFields
---@field normal? LiveVector The side that is free; +y.

---Everything behind a plane: by default, the ground.
---@param fields? CollidePlaneFields
---@return Process
function collide.plane(fields) end

---@class CollideSphereFields: ColliderFields
---@field radius? LiveNumber 1 if left out.

---A solid ball.
---@param fields? CollideSphereFields
---@return Process
function collide.sphere(fields) end

---@class CollideBoxFields: ColliderFields
---@field size? LiveSize Its edges; 1.
---@field rotation? quat | fun(): quat Turns it about its centre; none.

---A solid box.
---@param fields? CollideBoxFields
---@return Process
function collide.box(fields) end

---@class CollideMeshFields: ColliderFields
---@field mesh Mesh | fun(): Mesh The triangles.
---@field rotation? quat | fun(): quat Turns it about `position`; none.
---@field scale? LiveSize Stretches it along its own axes; 1.

---A shell with two sides: a particle stays on the side where it began.
---@param fields CollideMeshFields
---@return Process
function collide.mesh(fields) end

---Native loops for `process`.
---@class FlowLibrary
flow = {}

---@class FlowSphereFields
---@field radius? LiveNumber 5 if left out.
---@field birth_duration? LiveNumber The seconds that rising takes; 1.2.
---@field frequency? LiveNumber Higher makes smaller currents; 0.6.
---@field strength? LiveNumber Scales the noise; 2.
---@field speed? LiveNumber Scales the motion; 1.5.
---@field time_scale? LiveNumber How fast the currents change; 0.8.

---Particles rise along their `direction` to a sphere, then follow currents of noise over it.
---@param fields? FlowSphereFields
---@return Process
function flow.sphere(fields) end

---@class SpawnFields
---@field emitter Emitter | string Whose particles are born. By name, it may be declared later.
---@field rate? LiveNumber Births a second from each parent; 0.
---@field per_distance? LiveNumber Births for each unit that a parent moves; 0.
---@field values? Given | fun(parent: Particle): Given? The children's start attributes.

---For `process`: makes each particle a source, with births spread along its path.
---@param fields SpawnFields
---@return Process
function spawn(fields) end

---@alias Curve fun(t: number): any

---A function of t that runs straight from key to key. Plain values are spread evenly from 0 to 1,
---and pairs `{ time, value }` choose their own times. With `smooth = true` it is a spline.
---@param keys (LiveSize | string | any[])[] | { smooth: boolean }
---@return Curve
function curve(keys) end

---For `process`: sets each named attribute to its value at the start of the leg, times its curve at `progress`.
---@param curves table<string, Curve | any[]>
---@return Process
function over_life(curves) end
