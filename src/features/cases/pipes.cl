// The first launch writes a packet for each work item, and the second reads them. They come in any
// order, so each has its writer's number in its low byte.

//@ dialect newest
//@ with pipes
//@ let PACKET = uint packet = launch == 0 ? a << 8 | i : 255;
//@ let DELIVER = if (launch == 1) rs[packet & 255] = packet >> 8;
//@ a: uint 0..9999
//@ r: uint 10000..99999

//@ case write_pipe and read_pipe
$PACKET
if (launch == 0) write_pipe(out, &packet);
else read_pipe(in, &packet);
$DELIVER  //= a

//@ case reserve_write_pipe and reserve_read_pipe
$PACKET
reserve_id_t id = launch == 0 ? reserve_write_pipe(out, 1) : reserve_read_pipe(in, 1);
if (is_valid_reserve_id(id) && launch == 0) {
    write_pipe(out, id, 0, &packet);
    commit_write_pipe(out, id);
} else if (is_valid_reserve_id(id)) {
    read_pipe(in, id, 0, &packet);
    commit_read_pipe(in, id);
}
$DELIVER  //= a

//@ case work_group_reserve_write_pipe and work_group_reserve_read_pipe
$PACKET
if (launch == 0) {
    reserve_id_t id = work_group_reserve_write_pipe(out, size);
    if (is_valid_reserve_id(id)) {
        write_pipe(out, id, lid, &packet);
        work_group_commit_write_pipe(out, id);
    }
} else {
    reserve_id_t id = work_group_reserve_read_pipe(in, size);
    if (is_valid_reserve_id(id)) {
        read_pipe(in, id, lid, &packet);
        work_group_commit_read_pipe(in, id);
    }
}
$DELIVER  //= a

//@ case get_pipe_num_packets
$PACKET
if (launch == 0) write_pipe(out, &packet);
else r = get_pipe_num_packets(in);  //= 128

r = get_pipe_max_packets(in) >= 128;  //= 1

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
//@ needs cl_khr_subgroups
//@ case sub_group_reserve_write_pipe and sub_group_reserve_read_pipe
$PACKET
if (launch == 0) {
    reserve_id_t id = sub_group_reserve_write_pipe(out, get_sub_group_size());
    if (is_valid_reserve_id(id)) {
        write_pipe(out, id, get_sub_group_local_id(), &packet);
        sub_group_commit_write_pipe(out, id);
    }
} else {
    reserve_id_t id = sub_group_reserve_read_pipe(in, get_sub_group_size());
    if (is_valid_reserve_id(id)) {
        read_pipe(in, id, get_sub_group_local_id(), &packet);
        sub_group_commit_read_pipe(in, id);
    }
}
$DELIVER  //= a
