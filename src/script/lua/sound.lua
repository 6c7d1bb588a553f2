-- The methods of what `fx.audio` gives.
local host = ...

local error, type, floor, max, min, sqrt = error, type, math.floor, math.max, math.min, math.sqrt
local refuse, spectrum_of = host.refuse, host.spectrum

---A sound's power around `fx.time`.
---@class Spectrum
---@field level number
---@field bins_per_hz number
---@field bins integer
---@field sums number[] for each bin, its mean square and that of all above it

---@return number
function host.sound.level(sound) return spectrum_of(sound).level end

---The mean square from the start of the bin that holds `hz` upward, and how much of that lies below `hz`.
---@param spectrum Spectrum
---@param hz number
local function split(spectrum, hz)
  local place = min(hz * spectrum.bins_per_hz + 0.5, spectrum.bins)
  local bin = floor(place)
  local sum = spectrum.sums[bin + 1]
  return sum, (sum - spectrum.sums[bin + 2]) * (place - bin)
end

---@param low_hz number
---@param high_hz number
---@return number
function host.sound.band(sound, low_hz, high_hz)
  local spectrum = spectrum_of(sound)
  if type(low_hz) ~= "number" then refuse("band's low_hz", "a number", low_hz) end
  if type(high_hz) ~= "number" then refuse("band's high_hz", "a number", high_hz) end
  if not (0 <= low_hz and low_hz <= high_hz) then
    error("a band runs from 0 Hz or more to a higher frequency, as in band(40, 120)", 0)
  end
  local from, before = split(spectrum, low_hz)
  local to, within = split(spectrum, high_hz)
  return sqrt(max((from - to) + (within - before), 0))
end
