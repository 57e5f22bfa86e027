// Variables in global memory that belong to the program.

//@ dialect newest
//@ with two launches
global int primes[] = {2, 3, 5, 7};
global int zeros[4];
global int kept[128];

//@ a: int 0..1000
//@ r: int
//@ case an initial value
r = primes[a % 4] + zeros[a % 4];  //= a % 4 == 0 ? 2 : 2 * (a % 4) + 1

//@ case a value from an earlier launch
if (launch == 0) kept[i] = a;
else r = kept[127 - i];  //= a[127 - i]
