-- What the sandbox gives a script, beyond standard Lua.
stds.ennead = {
  read_globals = {
    "bit32", "buffer", "collide", "curve", "ease", "flow", "force", "hsv", "mesh", "noise", "over_life",
    "quat", "random", "rgb", "shape", "spawn", "typeof", "utf8", "vec3", "vector",
    fx = { other_fields = true, fields = { camera = { read_only = false, other_fields = true } } },
    math = { fields = { "clamp", "lerp", "map", "noise", "round", "sign", "smoothstep" } },
    string = { fields = { "split" } },
    table = { fields = { "clear", "clone", "create", "find", "freeze", "isfrozen", "move", "pack", "unpack" } },
  },
}
std = "lua51+ennead"
max_line_length = 120

-- The library defines the globals that scripts only read.
files["src/script/lua"] = { globals = { "collide", "curve", "force", "over_life", "shape" } }
files["src/script/lua/curve.lua"] = { globals = { "math" } }
files["src/script/lua/look.lua"] = { globals = { "fx" } }
files["src/script/lua/prelude.lua"] = {
  globals = { "fx", "module", "package", "pairs", "pcall", "print", "require", "coroutine", "math", "string", "table" },
}
-- Declarations for editors, with no bodies.
exclude_files = { "src/script/lua/*annotations.lua" }

-- LÖVE runs these, on LuaJIT. A game's effects are scripts like any other.
local in_love = { std = "luajit", globals = { "love" } }
files["examples/love/*.lua"], files["tests/love/*.lua"], files["benches/love/*.lua"] = in_love, in_love, in_love
