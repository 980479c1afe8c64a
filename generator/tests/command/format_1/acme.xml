<registry>
<types>
<type category="define">typedef <type>cl_uint</type> <name>cl_fan_info_acme</name>;</type>
<type category="define">typedef <type>cl_properties</type> <name>cl_fan_properties_acme</name>;</type>
<type category="define">typedef <type>cl_ushort</type> <name>cl_rpm</name>;</type>
</types>
<enums name="acme">
<enum value="0x9000" name="CL_FAN_SPEED_ACME"/>
<enum value="0x9001" name="CL_FAN_CURVE_ACME"/>
<enum value="0x9002" name="CL_FAN_LOG_SIZES_ACME"/>
<enum value="0x9003" name="CL_FAN_LOGS_ACME"/>
<enum value="0x9004" name="CL_FAN_MODE_ACME"/>
<enum value="0x9005" name="CL_FAN_PEERS_ACME"/>
<enum value="0" name="CL_FAN_PEERS_END_ACME"/>
<enum value="1" name="CL_FAN_QUIET_ACME"/>
<enum bitpos="50" name="CL_MEM_KEEP_ACME"/>
<enum value="-9000" name="CL_FAN_STUCK_ACME"/>
</enums>
<commands>
<command><proto>cl_int <name>clPassACME</name></proto><param>cl_device_id device, cl_uint mode, const void *region, cl_uint *turns, const size_t *origin, ACMEFan *fan</param></command>
<command><proto>cl_int <name>clSpinRPMsACME</name></proto><param>cl_uint count, const cl_rpm2 *speeds, void *results, const char *label, cl_uint num_names, const char **names</param></command>
<command><proto>cl_program <name>clLoadACME</name></proto><param>const cl_fan_properties_acme *properties, cl_uint count, const char **parts, const size_t *lengths, void (CL_CALLBACK *notify)(void *data), void *user_data, cl_int *errcode_ret</param></command>
<command><proto>cl_int <name>clListACME</name></proto><param>cl_uint room, cl_device_id *devices, cl_uint *found</param></command>
<command><proto>cl_int <name>clStoreACME</name></proto><param>const void *value, size_t size, const void *colour, cl_uint count, const void **places</param></command>
<command><proto>cl_int <name>clSendACME</name></proto><param>cl_bool blocking, const void *bytes, size_t size</param></command>
<command><proto>cl_int <name>clCutACME</name></proto><param>cl_bool blocking, const size_t *origin, const size_t *region, size_t row, size_t slice, void *bytes</param></command>
<command><proto>cl_int <name>clPeekACME</name></proto><param>cl_mem image, cl_bool blocking, const size_t *region, size_t row, size_t slice, void *pixels</param></command>
<command><proto>cl_mem <name>clBufferACME</name></proto><param>cl_mem_flags flags, size_t size, void *host, cl_int *errcode_ret</param></command>
<command><proto>cl_mem <name>clImageACME</name></proto><param>cl_mem_flags flags, const cl_image_format *format, size_t width, size_t height, size_t pitch, void *host, cl_int *errcode_ret</param></command>
<command><proto>cl_int <name>clDumpACME</name></proto><param>size_t room, void *dump, size_t *size</param></command>
<command><proto>cl_int <name>clGetFanInfoACME</name></proto><param>cl_device_id device, cl_fan_info_acme param_name, size_t input_size, const void *input, size_t param_value_size, void *param_value, size_t *param_value_size_ret</param></command>
<command><proto>void *<name>clAllocACME</name></proto><param>size_t size</param></command>
<command><proto>void *<name>clFindACME</name></proto><param>ACMEHandle handle</param></command>
<command><proto>cl_int <name>clSecretACME</name></proto><param>void *secret</param></command>
</commands>
<extensions>
<extension name="cl_acme_fan" revision="1.0.0" supported="opencl"><require>
<enum name="CL_FAN_SPEED_ACME"/>
<enum name="CL_FAN_CURVE_ACME"/>
<enum name="CL_FAN_LOG_SIZES_ACME"/>
<enum name="CL_FAN_LOGS_ACME"/>
<enum name="CL_FAN_MODE_ACME"/>
<enum name="CL_FAN_PEERS_ACME"/>
<enum name="CL_FAN_PEERS_END_ACME"/>
<enum name="CL_FAN_QUIET_ACME"/>
<enum name="CL_MEM_KEEP_ACME"/>
<enum name="CL_FAN_STUCK_ACME"/>
<command name="clPassACME"/>
<command name="clSpinRPMsACME"/>
<command name="clLoadACME"/>
<command name="clListACME"/>
<command name="clStoreACME"/>
<command name="clSendACME"/>
<command name="clCutACME"/>
<command name="clPeekACME"/>
<command name="clBufferACME"/>
<command name="clImageACME"/>
<command name="clDumpACME"/>
<command name="clGetFanInfoACME"/>
<command name="clAllocACME"/>
<command name="clFindACME"/>
<command name="clSecretACME"/>
<command name="clGetImageInfo"/>
</require></extension>
</extensions>
</registry>
