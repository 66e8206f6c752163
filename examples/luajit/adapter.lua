-- Records an unmodified LuaJIT 2.1: the ticks of its own profiler, its traces, its aborts and its
-- side exits. `record`, beside this file, runs it as LUA_INIT.

-- The adapter's own loops must not be traced, or it would report itself.
jit.off(true, true)

local bit, ffi = require("bit"), require("ffi")
local profile, util, vmdef = require("jit.profile"), require("jit.util"), require("jit.vmdef")

-- LuaJIT's timer fires at most once in each tick of the kernel, which is commonly 4 ms.
local INTERVAL_MS = 4
local MAX_DEPTH = 128

-- The FFI reads the header itself, once its constants are spelled as an enum.
local prefix = os.getenv("JITSCOPE_PREFIX")
local header = assert(io.open(prefix .. "/include/jitscope.h")):read("*a")
header = header:gsub("\\\n", ""):gsub("#ifdef __cplusplus.-#endif", "")
header = header:gsub("#define (JITSCOPE_[%u_]+) (%d+)\n", "enum { %1 = %2 };\n")
ffi.cdef((header:gsub("\n#[^\n]*", "")))
local C = ffi.load(prefix .. "/lib/libjitscope.so.1")

local dispatcher = C.jitscope_dispatcher_new(false)

local function struct(type, fields)
  fields.size = ffi.sizeof(type)
  return ffi.new(type, fields)
end

-- Functions -----------------------------------------------------------------------------------

local scripts, functions, count = {}, {}, 0

local function script_of(source)
  if not scripts[source] then
    local path = source:match("^@(.*)")
    local script = { name = path or source:match("^=(.*)") or "(string)", lines = {} }
    local file = path and io.open(path)
    if file then
      local text = file:read("*a") or ""
      file:close()
      count = count + 1
      local fields = { name = script.name, source = text, source_length = #text, id = count }
      C.jitscope_report_script(dispatcher, struct("JitscopeScript", fields))
      for line in text:gmatch("([^\n]*)\n?") do table.insert(script.lines, line) end
    end
    scripts[source] = script
  end
  return scripts[source]
end

-- A Lua function has no name of its own, so this reads one off the line that defines it. The table
-- also keeps alive the texts that the structs point to.
local function describe(source, line)
  local key = line .. source
  if not functions[key] then
    local script = script_of(source)
    local text = script.lines[line] or ""
    local name = text:match("function%s+([%w_.:]+)") or text:match("([%w_.]+)%s*=%s*function")
    count = count + 1
    functions[key] = { name = line == 0 and "(main chunk)" or name or "", script = script.name,
                       line = math.max(line, 1), id = count }
  end
  return functions[key]
end

local function frame(info, tier)
  local it = describe(info.source, info.linedefined)
  return struct("JitscopeFrame", { name = it.name, script = it.script, function_id = it.id,
    function_line = it.line, line = math.max(info.currentline or 0, 0), tier = tier })
end

-- Ticks ---------------------------------------------------------------------------------------

local STATES = {
  N = { C.JITSCOPE_STATE_PROGRAM, C.JITSCOPE_TIER_OPTIMIZED },
  I = { C.JITSCOPE_STATE_PROGRAM, C.JITSCOPE_TIER_INTERPRETED },
  G = { C.JITSCOPE_STATE_GC, C.JITSCOPE_TIER_UNKNOWN },
  J = { C.JITSCOPE_STATE_COMPILER, C.JITSCOPE_TIER_INTERPRETED },
  C = { C.JITSCOPE_STATE_EXTERNAL, C.JITSCOPE_TIER_UNKNOWN },
}
local frames = ffi.new("JitscopeFrame[?]", MAX_DEPTH + 1)

-- LuaJIT reports a sample only after C code has returned, so all such code is one callee.
local c_code = ffi.new("char[2]")
local c_frame = struct("JitscopeFrame", { address = c_code })

-- The trace that is being recorded.
local recorded

local function on_sample(thread, samples, vm_state)
  -- A sample aborts that trace, which is no fault of the program.
  recorded = nil
  local state, tier = unpack(STATES[vm_state])
  local depth = 0
  if vm_state == "C" then frames[0], depth = c_frame, 1 end
  for level = 0, MAX_DEPTH - 1 do
    local info = debug.getinfo(thread, level, "Sl")
    if not info then break end
    if info.what ~= "C" then
      frames[depth], depth = frame(info, tier), depth + 1
      tier = C.JITSCOPE_TIER_UNKNOWN
    end
  end
  if depth == 0 then frames[0], depth = c_frame, 1 end
  local fields = { frames = frames, frame_count = depth, count = samples, state = state }
  C.jitscope_report_tick(dispatcher, struct("JitscopeOwnTick", fields))
end

-- Traces --------------------------------------------------------------------------------------

local function opcode_name(opcode)
  return (vmdef.bcnames:sub(opcode * 6 + 1, opcode * 6 + 6):gsub(" ", ""))
end

-- The lines between a loop's instruction and the target of its jump, or 0 for any other start.
local function loop_lines(func, pc)
  local instruction = util.funcbc(func, pc)
  local name = opcode_name(bit.band(instruction, 0xff))
  if name == "ITERN" then return loop_lines(func, pc + 1) end
  if name ~= "FORL" and name ~= "ITERL" and name ~= "LOOP" then return 0, 0 end
  local target = pc + bit.rshift(instruction, 16) - 0x8000
  local first, last = math.huge, 0
  for at = math.min(pc, target), math.max(pc, target) do
    local line = util.funcinfo(func, at).currentline
    first, last = math.min(first, line), math.max(last, line)
  end
  return first, last
end

local function abort_reason(code, detail)
  if type(code) ~= "number" then return tostring(code) end
  local format = vmdef.traceerr[code]
  if type(detail) == "function" then
    local info = util.funcinfo(detail)
    detail = info.ffid and vmdef.ffnames[info.ffid] or info.loc or "a C function"
  elseif format:find("^NYI: bytecode") then
    format, detail = "NYI: bytecode %s", opcode_name(detail)
  end
  return format:format(detail)
end

-- LuaJIT tries a side trace once an exit has been taken this often, and again at each exit after that.
local hot_exit, set_options = 10, jit.opt.start
jit.opt.start = function(...) -- luacheck: ignore 122
  set_options(...)
  for _, option in ipairs({ ... }) do
    hot_exit = tonumber(tostring(option):match("^hotexit=(%d+)$")) or hot_exit
  end
end

-- The exits at which a side trace has been tried, by the number of their trace.
local tried = {}

-- Exits are counted from these tries, and never by LuaJIT's "texit" event. A sample that arrives just
-- before that event's handler stays pending for good, and a compiled loop over `pairs` then never ends.
local function report_exits(parent, exit, info)
  local times = tried[parent][exit] and 1 or hot_exit
  tried[parent][exit] = true
  C.jitscope_report_exits(dispatcher, frame(info), times, nil)
end

-- The last two arguments are a side trace's parent and exit, or an abort's code and detail.
local function on_trace(what, number, func, pc, code, detail)
  if what == "start" then
    recorded = { func = func, pc = pc, last = util.funcinfo(func, pc) }
    if not recorded.last.source then
      recorded = nil
    elseif tried[code] and detail >= 0 then
      report_exits(code, detail, recorded.last)
    end
  elseif what == "abort" and recorded then
    local root = util.funcinfo(recorded.func, recorded.pc)
    local at = util.funcinfo(func, pc)
    local place, whole = frame(at.source and at or recorded.last), frame(root)
    local first, last = loop_lines(recorded.func, recorded.pc)
    local reason = abort_reason(code, detail)
    C.jitscope_report_abort(dispatcher, struct("JitscopeAbort", { place = place, root = whole,
      reason = reason, first_line = first, last_line = last }))
  elseif what == "stop" and recorded then
    local start = frame(util.funcinfo(recorded.func, recorded.pc))
    local bytes, address = util.tracemc(number)
    C.jitscope_report_code(dispatcher, struct("JitscopeCode", { name = start.name,
      address = ffi.cast("void *", address), code_size = #bytes, script = start.script,
      function_id = start.function_id, line = start.function_line,
      tier = C.JITSCOPE_TIER_OPTIMIZED }))
    tried[number] = {}
  elseif what == "flush" then
    tried = {}
  end
end

local function on_record(_, func, pc)
  local info = recorded and util.funcinfo(func, pc)
  if info and info.source then recorded.last = info end
end

-- Starting and ending -------------------------------------------------------------------------

local recording = ffi.new("JitscopeRecording *[1]")
local options = struct("JitscopeRecordingOptions", { flags = C.JITSCOPE_RECORDING_OWN_TICKS })
if C.jitscope_recording_start(dispatcher, os.getenv("JITSCOPE_FOLDER"), options, recording) ~= 0 then
  error(ffi.string(C.jitscope_last_error()), 0)
end

C.jitscope_report_engine(dispatcher, "LuaJIT", jit.version:match("%S+$"))
C.jitscope_report_kinds(dispatcher, C.JITSCOPE_REPORTS_DEOPTS + C.JITSCOPE_REPORTS_COLLECTIONS)
C.jitscope_report_thread_name(dispatcher, 0, "main")
C.jitscope_report_author(dispatcher, os.getenv("LUA_INIT"):sub(2), C.JITSCOPE_AUTHOR_RUNTIME, nil)
for _, folder in ipairs({ "/usr/share/lua", "/usr/local/share/lua" }) do
  C.jitscope_report_author(dispatcher, folder, C.JITSCOPE_AUTHOR_PACKAGE, folder)
end
C.jitscope_report_code(dispatcher, struct("JitscopeCode", { address = c_code, code_size = 2,
  name = "C functions", tag = "Callback" }))
for _, opcode in ipairs({ "FNEW", "UCLO" }) do
  local reason = "NYI: bytecode " .. opcode
  C.jitscope_report_cause(dispatcher, struct("JitscopeCause", { sign = C.JITSCOPE_SIGN_REASON,
    prefix = reason, name = "closure-in-loop", title = "a closure is made",
    why = "LuaJIT cannot compile code that makes a closure or closes its variables.",
    fix = "Define the function outside the loop, and pass it what it needs." }))
end

local function finish()
  if recording[0] == nil then return end
  profile.stop()
  for _, handler in ipairs({ on_trace, on_record }) do jit.attach(handler) end
  C.jitscope_report_sampling(dispatcher, 0)
  if C.jitscope_recording_finish(recording[0]) ~= 0 then
    io.stderr:write("jitscope: ", ffi.string(C.jitscope_last_error()), "\n")
  end
  recording[0] = nil
end

-- A finalizer runs when the script ends or fails, but not at os.exit.
local ending, exit = newproxy(true), os.exit
getmetatable(ending).__gc = finish
debug.getregistry().jitscope = ending
os.exit = function(...) -- luacheck: ignore 122
  finish()
  exit(...)
end

jit.attach(on_trace, "trace")
jit.attach(on_record, "record")
C.jitscope_report_sampling(dispatcher, INTERVAL_MS * 1e6)
profile.start("li" .. INTERVAL_MS, on_sample)

-- The programs that this one starts are not recorded, and the user's own LUA_INIT still runs.
local own_init = os.getenv("JITSCOPE_LUA_INIT")
ffi.cdef("int setenv(const char *name, const char *value, int replace);")
ffi.C.setenv("LUA_INIT", own_init, 1)
assert(own_init:sub(1, 1) == "@" and loadfile(own_init:sub(2)) or loadstring(own_init))()
