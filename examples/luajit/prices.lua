-- Two loops do the same sum, and LuaJIT can compile only the first. The argument scales the work.
local ITEMS = 1e6 * (tonumber(arg[1]) or 10)

local function plain_total()
  local total = 0
  for item = 1, ITEMS * 2 do
    total = total + item % 7 * 1.2
  end
  return total
end

local function closure_total()
  local total = 0
  for item = 1, ITEMS do
    local with_tax = function(price) return price * 1.2 end -- not compiled
    total = total + with_tax(item % 7)
  end
  return total
end

print(plain_total(), closure_total())
