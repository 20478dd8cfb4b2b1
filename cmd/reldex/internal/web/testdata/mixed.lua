-- A wrk script that asks `reldex serve` a mix of questions:
--
--   wrk -t1 -c64 -d10s --timeout 30s --latency -s mixed.lua URL [-- which]
--
-- With `which` it asks nothing else. It first takes its releases, bugs and words
-- from the server with curl, so it runs against any index with two releases.

local releases, ids, words = {}, {}, {}
local mix

local function fetch(path)
  local origin = wrk.scheme .. "://" .. wrk.host .. (wrk.port and ":" .. wrk.port or "")
  local pipe = io.popen("curl --silent --noproxy '*' '" .. origin .. path .. "'")
  local body = pipe:read("*a")
  pipe:close()
  return body
end

local function any(list) return list[math.random(#list)] end

-- pair returns a release and the one after it, as parameters.
local function pair()
  local i = math.random(#releases - 1)
  return "from=" .. releases[i] .. "&to=" .. releases[i + 1]
end

local function which() return "/api/v1/which?q=" .. any(ids) end

-- Each kind of question, with its share in a hundred.
local mixed = {
  { 60, which },
  { 10, function() return which() .. "&in=" .. any(releases) end },
  { 10, function() return "/fix?q=" .. any(ids) end },
  { 8, function() return "/api/v1/search?q=" .. any(words) .. "+" .. any(words) end },
  { 4, function() return "/api/v1/changelog?" .. pair() end },
  { 3, function() return "/api/v1/missing?" .. pair() end },
  { 2, function() return "/compare?" .. pair() end },
  { 2, function() return "/" end },
  { 1, function() return "/search?q=" .. any(words) end },
}

function init(args)
  mix = args[1] == "which" and { { 100, which } } or mixed
  math.randomseed(1)
  for name in fetch("/api/v1/list"):gmatch('"name": "([%w.:_-]+)"') do
    table.insert(releases, name)
  end
  assert(#releases > 1, "the index needs two releases")
  for _ = 1, 100 do
    local log = fetch("/api/v1/changelog?" .. pair())
    for id in log:gmatch('"(%u*BUGS%-%d+)": "http') do table.insert(ids, id) end
    for id in log:gmatch('"(%d%d%d%d%d%d%d)": "http') do table.insert(ids, id) end
    for word in log:gmatch('"subject": "%a+ (%l%l%l%l+)') do table.insert(words, word) end
  end
  assert(#ids > 0 and #words > 0, "the changelogs name no bug")
end

function request()
  local draw = math.random(100)
  for _, kind in ipairs(mix) do
    draw = draw - kind[1]
    if draw <= 0 then return wrk.format("GET", kind[2]()) end
  end
end
