#version 450
// For each query, the first key that is not less: by galloping from a guess, then by halving.
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Keys { uint keys[]; };
layout(binding = 1) readonly buffer Queries { uint queries[]; };
layout(binding = 2) writeonly buffer Places { uint places[]; };
layout(push_constant) uniform Sizes { uint count; };

uint place_of(uint query) {
    uint low, high, unused;
    umulExtended(query, count, low, unused);
    high = low;
    if (keys[low] < query) {
        for (uint step = 1; high < count && keys[high] < query; step *= 2) {
            low = high + 1;
            high = min(high + step, count);
        }
    } else {
        for (uint step = 1; low > 0 && keys[low - 1] >= query; step *= 2) {
            high = low - 1;
            low -= min(step, low);
        }
    }
    while (low < high) {
        uint middle = (low + high) / 2, key = keys[middle];
        if (key == query) return middle;
        if (key < query) low = middle + 1; else high = middle;
    }
    return low;
}

void main() {
    places[gl_GlobalInvocationID.x] = place_of(queries[gl_GlobalInvocationID.x]);
}
