// A clock may tick at any rate, and may wrap, so all that is asked is that it does not stand at 0.

//@ dialect newest
//@ for SCOPE in $SCOPES
//@ needs clock-$SCOPE __opencl_c_int64
//@ r: uint 10..99
r = (clock_read_$SCOPE() | clock_read_$SCOPE()) != 0;  //= 1
//@ needs clock-$SCOPE
uint2 time = clock_read_hilo_$SCOPE() | clock_read_hilo_$SCOPE();
r = (time.x | time.y) != 0;  //= 1
