-- Cycles, mixed keys, inputs, snapshots and faults. BUG names what goes wrong in frame 2.
local retick = require("retick")
local bug = os.getenv("BUG")

local world = { units = {}, chosen = {}, history = {}, [1] = "one", [2.5] = false, [true] = 0 }
world.world = world
local frame = 0

-- None of this can be saved. The keys of `anonymous` come in the order of their addresses.
local extras = {
    act = print,
    anonymous = {},
    secret = setmetatable({}, {
        __retick = function()
            assert(bug ~= "error" or frame < 2, "no secret")
            return { length = frame }
        end,
    }),
}
for i = 1, 20 do
    extras.anonymous[{ at = { i } }] = true
end

local recorder = retick.open({
    program = "game",
    key = { "id" },
    capture = function(into)
        into:state("world", world)
        into:state("extras", extras)
    end,
    save = function()
        return world
    end,
    load = function(at, saved)
        frame, world = at, saved
    end,
})

---@return table[]
local function poll()
    return (frame == 1 and not recorder:replaying()) and { { say = "hold" }, { move = { 1, 0.1 } } }
        or {}
end

local function plant()
    if bug == "list" then
        world.history[2].move[1] = 7
    elseif bug == "chosen" then
        world.chosen[world.units[1]] = "second"
    elseif bug == "duplicate" then
        world.units[2].id = 10
    end
    for _ = 1, bug == "deep" and 600 or 0 do
        world.chain = { chain = world.chain }
    end
end

world.seed = recorder:input("seed", not recorder:replaying() and 42 or nil)
while frame < 6 and recorder:begin(frame) do
    for _, order in ipairs(recorder:inputs("orders", poll())) do
        table.insert(world.history, order)
    end
    recorder:phase("spawn")
    table.insert(world.units, { id = 10 - frame, friend = world.units[1] })
    world.chosen[world.units[#world.units]] = recorder:trace("draw", frame)
    recorder:phase("fight")
    if frame == 2 then
        plant()
    end
    recorder:finish()
    frame = frame + 1
end
if os.getenv("REPORT") then
    print(recorder:report({ output = "open.zip", files = { "settings.ini" } }))
    print(retick.report({ output = "none.zip", path = "missing.rtk" }))
end
recorder:close()
print("ran " .. frame .. " frames")
