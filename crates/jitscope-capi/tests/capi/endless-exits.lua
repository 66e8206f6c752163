local function weigh(value)
  if value < 0 then return 2 end
  return 1
end

local values = {}
local function total(sign)
  for index = 1, 200 do values[index] = sign * index end
  local sum = 0
  for _, value in pairs(values) do sum = sum + weigh(value) end
  return sum
end

-- The loop is compiled with `weigh` in it. No side trace can start there later, so each round exits.
for _ = 1, 10 do total(1) end
jit.off(weigh)
while os.clock() < 1 do total(-1) end
