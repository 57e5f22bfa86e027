// The last work group has the work items that are left over.

//@ dialect newest
//@ with uneven groups
//@ observe asked = get_enqueued_local_size(0)
//@ r: uint 1000..9999
r = get_local_size(0);  //= min(asked, 128 - i / asked * asked)
r = get_num_groups(0);  //= (128 + asked - 1) / asked
r = get_local_id(0);  //= i % asked
