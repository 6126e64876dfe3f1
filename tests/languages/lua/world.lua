-- The world of ../cpp/world.cpp.
local retick = require("retick")

local world = {
    tick = -2 ^ 40,
    units = {
        { id = 9, doing = 0, path = {}, bag = {}, aim = 0.5, glow = 5 },
        {
            id = 5,
            doing = 1,
            path = { { x = 1.5, y = 0.1 }, { x = -2, y = 3 } },
            bag = { rope = 1, ["tin cup"] = 2 },
        },
    },
    names = { "één", "" },
    signs = { [40] = true, [-7] = false },
    tags = { north = true, cold = true },
    order = { say = { text = "hold" } },
    rooms = { { lit = true }, { lit = false } },
}
world.rooms[1].door, world.rooms[2].door = world.rooms[2], world.rooms[1]

local recorder = retick.open({ program = "world", key = "id", cosmetic = "glow" })
for frame = 0, 4 do
    if not recorder:begin(frame) then
        break
    end
    world.tick = world.tick + 1
    if frame == 3 and os.getenv("BUG") then
        world.units[2].bag.rope = 3
    end
    recorder:state("world", world)
    recorder:finish()
end
recorder:close()
