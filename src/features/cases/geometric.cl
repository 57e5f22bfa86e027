// The geometric functions, on vectors of four.

//@ a: $T -0.5..0.5
//@ b: $T -0.5..0.5
//@ r: $T
r = dot(a4, b4);  //~ sum(j < 4, a[4 * i + j] * b[4 * i + j])
r = length(a4);  //~ sqrt(sum(j < 4, pow(a[4 * i + j], 2)))
r = distance(a4, b4);  //~ sqrt(sum(j < 4, pow(a[4 * i + j] - b[4 * i + j], 2)))
r4 = normalize(a4);  //~ a / sqrt(sum(j < 4, pow(a[i / 4 * 4 + j], 2)))

// The two components that follow this one, of x, y and z.
//@ let P = i / 4 * 4 + (i % 4 + 1) % 3
//@ let Q = i / 4 * 4 + (i % 4 + 2) % 3
r4 = cross(a4, b4);  //~ i % 4 == 3 ? 0 : a[$P] * b[$Q] - a[$Q] * b[$P]
