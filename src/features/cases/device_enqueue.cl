// One work item launches a kernel that writes the results.

//@ dialect newest
//@ with device queue
//@ let QUEUE = get_default_queue()
//@ let WAIT = CLK_ENQUEUE_FLAGS_WAIT_KERNEL
//@ a: int 0..1000
//@ r: int 2000..9999

//@ case enqueue_kernel
if (i == 0) enqueue_kernel($QUEUE, $WAIT, ndrange_1D(128), ^{
    rs[get_global_id(0)] = as[get_global_id(0)] + 1;
});  //= a + 1

//@ case ndrange_2D
if (i == 0) {
    size_t sizes[] = {16, 8};
    enqueue_kernel($QUEUE, $WAIT, ndrange_2D(sizes), ^{ rs[get_global_linear_id()] = get_global_id(1); });
}  //= i / 16

//@ case ndrange_3D
if (i == 0) {
    size_t sizes[] = {8, 4, 4};
    enqueue_kernel($QUEUE, $WAIT, ndrange_3D(sizes), ^{ rs[get_global_linear_id()] = get_global_id(2); });
}  //= i / 32

//@ case enqueue_marker and events
if (i == 0) {
    clk_event_t start = create_user_event(), first, marker;
    enqueue_kernel($QUEUE, $WAIT, ndrange_1D(128), 1, &start, &first, ^{
        rs[get_global_id(0)] = as[get_global_id(0)];
    });
    enqueue_marker($QUEUE, 1, &first, &marker);
    int factor = is_valid_event(first) ? 3 : 0;
    enqueue_kernel($QUEUE, $WAIT, ndrange_1D(128), 1, &marker, NULL, ^{
        rs[get_global_id(0)] *= factor;
    });
    retain_event(start);
    release_event(start);
    set_user_event_status(start, CL_COMPLETE);
    release_event(start);
    release_event(first);
    release_event(marker);
}  //= 3 * a

//@ for F in get_kernel_work_group_size get_kernel_preferred_work_group_size_multiple
rs[i] = $F(^{ rs[0] = 0; }) > 0;  //= 1

// Any times are right, so this only has to build and run.
//@ case capture_event_profiling_info
//@ needs __opencl_c_int64
//@ b: ulong 0..0
if (i == 0) {
    clk_event_t child;
    enqueue_kernel($QUEUE, $WAIT, ndrange_1D(128), 0, NULL, &child, ^{
        rs[get_global_id(0)] = as[get_global_id(0)];
    });
    capture_event_profiling_info(child, CLK_PROFILING_COMMAND_EXEC_TIME, bs);
    release_event(child);
}  //= a

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
//@ needs cl_khr_subgroups
//@ for F in get_kernel_sub_group_count_for_ndrange get_kernel_max_sub_group_size_for_ndrange
rs[i] = $F(ndrange_1D(128, 1), ^{ rs[0] = 0; }) > 0;  //= 1
