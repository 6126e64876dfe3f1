-- A small headless game on LÖVE with one real desync: its sparks draw from the generator that the
-- loot comes from, so a player who has effects on finds other loot.
--
--     make lua-package
--     luarocks --lua-version 5.1 --tree rocks install build/packages/retick-*.src.rock
--     export LUA_CPATH='rocks/lib/lua/5.1/?.so'
--     retick record -o run.rtk -- love examples/love
--     retick bisect run.rtk --left 'love examples/love' --right 'EFFECTS=1 love examples/love'
local retick = require("retick")

local FRAMES = 120
local KINDS = { "coin", "gem", "key", "map", "potion", "ring", "rope", "sword" }

local world = { hero = { x = 0, kills = 0 }, loot = {}, sparks = {} }
local frame = 0
local recorder

function love.load()
    recorder = retick.open({
        program = "dungeon",
        cosmetic = "sparks",
        capture = function(into)
            into:state("world", world)
        end,
    })
    love.math.setRandomSeed(recorder:input("seed", 7))
end

---Stands in for the keyboard.
---@return table[]
local function poll()
    return { frame % 20 == 0 and frame > 0 and { attack = true } or { walk = 1.5 } }
end

---@param command table
local function obey(command)
    world.hero.x = world.hero.x + (command.walk or 0)
    if command.attack then
        recorder:phase("drop")
        world.hero.kills = world.hero.kills + 1
        local kind = KINDS[love.math.random(#KINDS)]
        table.insert(world.loot, { kind = kind, x = world.hero.x, finder = world.hero })
        if os.getenv("EFFECTS") then
            table.insert(world.sparks, { angle = love.math.random() })
        end
    end
end

function love.update()
    if frame == FRAMES or not recorder:begin(frame) then
        recorder:close()
        love.event.quit()
        return
    end
    for _, command in ipairs(recorder:inputs("commands", poll())) do
        obey(command)
    end
    recorder:finish()
    frame = frame + 1
end
