// A launch has one dimension. Beyond it, sizes are 1 and ids are 0. Each result is stored at the
// work item's global id, so that function is tested by every case.

//@ r: uint 1000..9999
r = get_work_dim();  //= 1
r = get_global_size(0) + get_global_size(1);  //= 128 + 1
r = get_global_id(0) + get_global_id(1);  //= i
r = get_local_size(0) + get_local_size(1);  //= size + 1
r = get_local_id(0) + get_local_id(1);  //= lid
r = get_num_groups(0) + get_num_groups(1);  //= 128 / size + 1
r = get_group_id(0) + get_group_id(1);  //= group

//@ needs 1.1
r = get_global_offset(0);  //= 0

//@ needs 2.0
//@ dialect newest
r = get_enqueued_local_size(0);  //= size
r = get_global_linear_id();  //= i
r = get_local_linear_id();  //= lid
