local function count(rounds)
  local sum = 0
  for round = 1, rounds do
    if round % 3 == 0 then
      sum = sum + round % 7
    end
  end
  return sum
end

-- A coroutine that yields from compiled code, and an end that runs no finalizer.
local next_word = coroutine.wrap(function()
  while true do coroutine.yield((("x"):rep(20):gsub("x", "y"))) end
end)
for _ = 1, 1e4 do next_word() end
for _ in pairs({ ("x"):rep(500):byte(1, -1) }) do next_word() end

-- The branch leaves the trace this often before it gets one of its own.
jit.opt.start("hotexit=200")
count(1e5)
os.exit(0)
