// The size and layout of sub-groups are the implementation's to choose, so each work item reports
// where it is. In a formula, PEER says that work item j is in the same sub-group.

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
//@ observe team = get_sub_group_id()
//@ observe lane = get_sub_group_local_id()
//@ observe lanes = get_sub_group_size()
//@ observe widest = get_max_sub_group_size()
//@ let GROUP = sub_group
//@ let PEER = group[j] == group && team[j] == team
//@ let PLACE = lane
//@ let COUNT = get_sub_group_size()
//@ let SIZE = lanes
//@ let SCALARS = int uint float char uchar short ushort long ulong double half
