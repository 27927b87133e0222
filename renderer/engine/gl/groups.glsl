// Program::run() may take several dispatches, so a shader asks here which group it is, and never gl_WorkGroupID.
uniform uvec2 first_group;

uvec2 own_group() { return first_group + gl_WorkGroupID.xy; }
