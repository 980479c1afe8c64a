<?xml version="1.0" encoding="UTF-8"?>
<!-- What vendors ship and cl.xml lacks. vendors.toml names the source of each extension. -->
<registry>
    <types>
        <type category="define">typedef <type>cl_bitfield</type> <name>cl_mem_flags_NV</name>;</type>
        <type category="define">typedef <type>cl_mem_flags</type> <name>cl_mem_flags_intel</name>;</type>
        <type category="define">typedef <type>intptr_t</type> <name>cl_queue_properties_APPLE</name>;</type>
        <type category="struct" name="cl_bus_address_amd">
            <member>cl_ulong surface_bus_address</member>
            <member>cl_ulong marker_bus_address</member>
        </type>
        <type category="struct" name="cl_device_topology_amd_raw">
            <member>cl_uint type</member>
            <member>cl_uint data[5]</member>
        </type>
        <type category="struct" name="cl_device_topology_amd_pcie">
            <member>cl_uint type</member>
            <member>cl_uchar unused[17]</member>
            <member>cl_uchar bus</member>
            <member>cl_uchar device</member>
            <member>cl_uchar function</member>
        </type>
        <type category="union" name="cl_device_topology_amd">
            <member>cl_device_topology_amd_raw raw</member>
            <member>cl_device_topology_amd_pcie pcie</member>
        </type>
    </types>
    <enums name="altera" vendor="Altera">
        <enum value="0x40F0" name="CL_CONTEXT_COMPILER_MODE_ALTERA"/>
        <enum value="0x40F1" name="CL_CONTEXT_PROGRAM_EXE_LIBRARY_ROOT_ALTERA"/>
        <enum value="0x40F2" name="CL_CONTEXT_OFFLINE_DEVICE_ALTERA"/>
        <enum value="0x40F3" name="CL_DEVICE_CORE_TEMPERATURE_ALTERA"/>
        <enum value="0" name="CL_CONTEXT_COMPILER_MODE_OFFLINE_ALTERA"/>
        <enum value="1" name="CL_CONTEXT_COMPILER_MODE_OFFLINE_CREATE_EXE_LIBRARY_ALTERA"/>
        <enum value="2" name="CL_CONTEXT_COMPILER_MODE_OFFLINE_USE_EXE_LIBRARY_ALTERA"/>
        <enum value="3" name="CL_CONTEXT_COMPILER_MODE_PRELOADED_BINARY_ONLY_ALTERA"/>
    </enums>
    <enums name="amd" vendor="AMD">
        <enum bitpos="6" name="CL_MEM_USE_PERSISTENT_MEM_AMD"/>
        <enum bitpos="30" name="CL_MEM_BUS_ADDRESSABLE_AMD"/>
        <enum bitpos="31" name="CL_MEM_EXTERNAL_PHYSICAL_AMD"/>
        <enum value="1" name="CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD"/>
        <enum value="0x4032" name="CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT"/>
        <enum value="0x403F" name="CL_CONTEXT_OFFLINE_DEVICES_AMD"/>
        <enum value="0x4080" name="CL_COMMAND_WAIT_SIGNAL_AMD"/>
        <enum value="0x4081" name="CL_COMMAND_WRITE_SIGNAL_AMD"/>
        <enum value="0x4082" name="CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD"/>
    </enums>
    <enums name="apple" vendor="Apple">
        <enum value="-1000" name="CL_INVALID_GL_CONTEXT_APPLE"/>
        <enum value="0x10000000" name="CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE"/>
        <enum value="0x10000002" name="CL_CGL_DEVICE_FOR_CURRENT_VIRTUAL_SCREEN_APPLE"/>
        <enum value="0x10000003" name="CL_CGL_DEVICES_FOR_SUPPORTED_VIRTUAL_SCREENS_APPLE"/>
        <enum value="0x10000004" name="CL_PROGRAM_NUM_KERNELS_APPLE"/>
        <enum value="0x10000005" name="CL_PROGRAM_KERNEL_NAMES_APPLE"/>
        <enum value="0x10000006" name="CL_1RGB_APPLE"/>
        <enum value="0x10000007" name="CL_BGR1_APPLE"/>
        <enum value="0x10000008" name="CL_SFIXED14_APPLE"/>
        <enum value="0x10000009" name="CL_BIASED_HALF_APPLE"/>
        <enum value="0x10000013" name="CL_QUEUE_PRIORITY_APPLE"/>
        <enum value="0x10000014" name="CL_QUEUE_NUM_COMPUTE_UNITS_APPLE"/>
        <enum value="0x10000015" name="CL_QUEUE_PRIORITY_BACKGROUND_APPLE"/>
        <enum value="0x10000016" name="CL_QUEUE_PRIORITY_DEFAULT_APPLE"/>
    </enums>
    <enums name="intel" vendor="Intel">
        <enum bitpos="23" name="CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL"/>
        <enum value="0x10001" name="CL_MEM_FLAGS_INTEL"/>
    </enums>
    <enums name="nvidia" vendor="NVIDIA">
        <enum bitpos="0" name="CL_MEM_LOCATION_HOST_NV"/>
        <enum bitpos="1" name="CL_MEM_PINNED_NV"/>
        <enum value="0x4007" name="CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV"/>
        <enum value="0x4008" name="CL_DEVICE_PCI_BUS_ID_NV"/>
        <enum value="0x4009" name="CL_DEVICE_PCI_SLOT_ID_NV"/>
        <enum value="0x400A" name="CL_DEVICE_PCI_DOMAIN_ID_NV"/>
    </enums>
    <commands>
        <command>
            <proto>void <name>clTrackLiveObjectsAltera</name></proto>
            <param>cl_platform_id platform</param>
        </command>
        <command>
            <proto>void <name>clReportLiveObjectsAltera</name></proto>
            <param>cl_platform_id platform</param>
            <param>void (CL_CALLBACK *report_fn)(void *user_data, void *object, const char *type_name, cl_uint references)</param>
            <param>void *user_data</param>
        </command>
        <command>
            <proto>cl_int <name>clEnqueueWaitSignalAMD</name></proto>
            <param>cl_command_queue command_queue</param>
            <param>cl_mem mem_object</param>
            <param>cl_uint value</param>
            <param>cl_uint num_events_in_wait_list</param>
            <param>const cl_event *event_wait_list</param>
            <param>cl_event *event</param>
        </command>
        <command>
            <proto>cl_int <name>clEnqueueWriteSignalAMD</name></proto>
            <param>cl_command_queue command_queue</param>
            <param>cl_mem mem_object</param>
            <param>cl_uint value</param>
            <param>cl_ulong offset</param>
            <param>cl_uint num_events_in_wait_list</param>
            <param>const cl_event *event_wait_list</param>
            <param>cl_event *event</param>
        </command>
        <command>
            <proto>cl_int <name>clEnqueueMakeBuffersResidentAMD</name></proto>
            <param>cl_command_queue command_queue</param>
            <param>cl_uint num_mem_objs</param>
            <param>cl_mem *mem_objects</param>
            <param>cl_bool blocking_make_resident</param>
            <param>cl_bus_address_amd *bus_addresses</param>
            <param>cl_uint num_events_in_wait_list</param>
            <param>const cl_event *event_wait_list</param>
            <param>cl_event *event</param>
        </command>
        <command>
            <proto>cl_command_queue <name>clCreateCommandQueueWithPropertiesAPPLE</name></proto>
            <param>cl_context context</param>
            <param>cl_device_id device</param>
            <param>const cl_queue_properties_APPLE *properties</param>
            <param>cl_int *errcode_ret</param>
        </command>
        <command>
            <proto>cl_int <name>clGetGLContextInfoAPPLE</name></proto>
            <param>cl_context context</param>
            <param>void *platform_gl_ctx</param>
            <param>cl_gl_platform_info param_name</param>
            <param>size_t param_value_size</param>
            <param>void *param_value</param>
            <param>size_t *param_value_size_ret</param>
        </command>
        <command>
            <proto>cl_mem <name>clCreateBufferNV</name></proto>
            <param>cl_context context</param>
            <param>cl_mem_flags flags</param>
            <param>cl_mem_flags_NV flags_NV</param>
            <param>size_t size</param>
            <param>void *host_ptr</param>
            <param>cl_int *errcode_ret</param>
        </command>
    </commands>
    <extensions>
        <extension name="cl_altera_compiler_mode" revision="0.0.0" supported="opencl">
            <require comment="cl_context_properties">
                <enum name="CL_CONTEXT_COMPILER_MODE_ALTERA"/>
                <enum name="CL_CONTEXT_PROGRAM_EXE_LIBRARY_ROOT_ALTERA"/>
                <enum name="CL_CONTEXT_OFFLINE_DEVICE_ALTERA"/>
            </require>
            <require>
                <enum name="CL_CONTEXT_COMPILER_MODE_OFFLINE_ALTERA"/>
                <enum name="CL_CONTEXT_COMPILER_MODE_OFFLINE_CREATE_EXE_LIBRARY_ALTERA"/>
                <enum name="CL_CONTEXT_COMPILER_MODE_OFFLINE_USE_EXE_LIBRARY_ALTERA"/>
                <enum name="CL_CONTEXT_COMPILER_MODE_PRELOADED_BINARY_ONLY_ALTERA"/>
            </require>
        </extension>
        <extension name="cl_altera_device_temperature" revision="0.0.0" supported="opencl">
            <require comment="cl_device_info">
                <enum name="CL_DEVICE_CORE_TEMPERATURE_ALTERA"/>
            </require>
        </extension>
        <extension name="cl_altera_live_object_tracking" revision="0.0.0" supported="opencl">
            <require>
                <command name="clTrackLiveObjectsAltera"/>
                <command name="clReportLiveObjectsAltera"/>
            </require>
        </extension>
        <extension name="cl_amd_bus_addressable_memory" revision="0.0.0" supported="opencl">
            <require comment="cl_mem_flags">
                <enum name="CL_MEM_BUS_ADDRESSABLE_AMD"/>
                <enum name="CL_MEM_EXTERNAL_PHYSICAL_AMD"/>
            </require>
            <require comment="cl_command_type">
                <enum name="CL_COMMAND_WAIT_SIGNAL_AMD"/>
                <enum name="CL_COMMAND_WRITE_SIGNAL_AMD"/>
                <enum name="CL_COMMAND_MAKE_BUFFERS_RESIDENT_AMD"/>
            </require>
            <require>
                <type name="cl_bus_address_amd"/>
                <command name="clEnqueueWaitSignalAMD"/>
                <command name="clEnqueueWriteSignalAMD"/>
                <command name="clEnqueueMakeBuffersResidentAMD"/>
            </require>
        </extension>
        <extension name="cl_amd_device_attribute_query" revision="0.0.0" supported="opencl">
            <require>
                <type name="cl_device_topology_amd"/>
                <type name="cl_device_topology_amd_raw"/>
                <type name="cl_device_topology_amd_pcie"/>
                <enum name="CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD"/>
            </require>
        </extension>
        <extension name="cl_amd_device_memory_flags" revision="0.0.0" supported="opencl">
            <require comment="cl_mem_flags">
                <enum name="CL_MEM_USE_PERSISTENT_MEM_AMD"/>
            </require>
        </extension>
        <extension name="cl_amd_offline_devices" revision="0.0.0" supported="opencl">
            <require comment="cl_context_properties">
                <enum name="CL_CONTEXT_OFFLINE_DEVICES_AMD"/>
            </require>
        </extension>
        <extension name="cl_APPLE_biased_fixed_point_image_formats" revision="0.0.0" supported="opencl">
            <require comment="cl_channel_type">
                <enum name="CL_SFIXED14_APPLE"/>
                <enum name="CL_BIASED_HALF_APPLE"/>
            </require>
        </extension>
        <extension name="cl_APPLE_command_queue_priority" revision="0.0.0" supported="opencl">
            <require comment="cl_queue_properties_APPLE">
                <enum name="CL_QUEUE_PRIORITY_APPLE"/>
                <enum name="CL_QUEUE_PRIORITY_BACKGROUND_APPLE"/>
                <enum name="CL_QUEUE_PRIORITY_DEFAULT_APPLE"/>
            </require>
            <require>
                <type name="cl_queue_properties_APPLE"/>
                <command name="clCreateCommandQueueWithPropertiesAPPLE"/>
            </require>
        </extension>
        <extension name="cl_APPLE_command_queue_select_compute_units" revision="0.0.0" supported="opencl">
            <require comment="cl_queue_properties_APPLE">
                <enum name="CL_QUEUE_NUM_COMPUTE_UNITS_APPLE"/>
            </require>
            <require>
                <type name="cl_queue_properties_APPLE"/>
                <command name="clCreateCommandQueueWithPropertiesAPPLE"/>
            </require>
        </extension>
        <extension name="cl_APPLE_fixed_alpha_channel_orders" revision="0.0.0" supported="opencl">
            <require comment="cl_channel_order">
                <enum name="CL_1RGB_APPLE"/>
                <enum name="CL_BGR1_APPLE"/>
            </require>
        </extension>
        <extension name="cl_APPLE_gl_sharing" revision="0.0.0" supported="opencl">
            <require comment="Error codes">
                <enum name="CL_INVALID_GL_CONTEXT_APPLE"/>
            </require>
            <require comment="cl_context_properties">
                <enum name="CL_CONTEXT_PROPERTY_USE_CGL_SHAREGROUP_APPLE"/>
            </require>
            <require comment="cl_gl_platform_info">
                <enum name="CL_CGL_DEVICE_FOR_CURRENT_VIRTUAL_SCREEN_APPLE"/>
                <enum name="CL_CGL_DEVICES_FOR_SUPPORTED_VIRTUAL_SCREENS_APPLE"/>
            </require>
            <require>
                <command name="clGetGLContextInfoAPPLE"/>
            </require>
        </extension>
        <extension name="cl_APPLE_query_kernel_names" revision="0.0.0" supported="opencl">
            <require comment="cl_program_info">
                <enum name="CL_PROGRAM_NUM_KERNELS_APPLE"/>
                <enum name="CL_PROGRAM_KERNEL_NAMES_APPLE"/>
            </require>
        </extension>
        <extension name="cl_ext_atomic_counters_32" revision="0.0.0" supported="opencl">
            <require comment="cl_device_info">
                <enum name="CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT"/>
            </require>
        </extension>
        <extension name="cl_ext_atomic_counters_64" revision="0.0.0" supported="opencl">
            <require comment="cl_device_info">
                <enum name="CL_DEVICE_MAX_ATOMIC_COUNTERS_EXT"/>
            </require>
        </extension>
        <extension name="cl_intel_create_buffer_with_properties" revision="0.0.0" supported="opencl">
            <require comment="cl_mem_properties_intel">
                <enum name="CL_MEM_FLAGS_INTEL"/>
            </require>
            <require comment="cl_mem_flags_intel">
                <enum name="CL_MEM_ALLOW_UNRESTRICTED_SIZE_INTEL"/>
            </require>
            <require>
                <type name="cl_mem_flags_intel"/>
            </require>
        </extension>
        <extension name="cl_nv_create_buffer" revision="0.0.0" supported="opencl">
            <require comment="cl_mem_flags_NV">
                <enum name="CL_MEM_LOCATION_HOST_NV"/>
                <enum name="CL_MEM_PINNED_NV"/>
            </require>
            <require>
                <type name="cl_mem_flags_NV"/>
                <command name="clCreateBufferNV"/>
            </require>
        </extension>
        <extension name="cl_nv_device_attribute_query" revision="0.0.0" supported="opencl">
            <require comment="cl_device_info">
                <enum name="CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV"/>
                <enum name="CL_DEVICE_PCI_BUS_ID_NV"/>
                <enum name="CL_DEVICE_PCI_SLOT_ID_NV"/>
                <enum name="CL_DEVICE_PCI_DOMAIN_ID_NV"/>
            </require>
        </extension>
    </extensions>
</registry>
