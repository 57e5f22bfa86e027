// The common functions.

//@ a: $T -3.0..3.0
//@ b: $T -2.0..-1.0
//@ c: $T 0.1..0.9
//@ r: $T
r = clamp(a, b, c);  //= min(max(a, b), c)
r = degrees(a);  //~ over_pi(a) * 180
r = radians(a);  //~ times_pi(a) / 180
r = max(a, c);  //= max(a, c)
r = min(a, c);  //= min(a, c)
r = mix(a, b, c);  //~~ a + (b - a) * c
r = step(c, a);  //= a >= c
r = sign(a);  //= a < 0 ? -1 : 1
//@ let X = min(max((a - b) / (c - b), 0), 1)
r = smoothstep(b, c, a);  //~~ $X * $X * (3 - 2 * $X)
