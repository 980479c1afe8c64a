<registry>
<types>
<type category="define">typedef <type>int32_t</type> <name>cl_int</name>;</type>
<type category="define">typedef <type>uint32_t</type> <name>cl_uint</name>;</type>
<type category="define">typedef <type>uint64_t</type> <name>cl_fan_properties</name>;</type>
<type category="define">typedef <type>cl_uint</type> <name>cl_fan_info</name>;</type>
<type category="define">typedef struct _cl_fan * <name>cl_fan</name>;</type>
<type category="define">#define <name>CL_FAN_HALF</name>(speed) (((speed) &gt;&gt; 1) &amp; CL_FAN_MASK)</type>
<type category="struct" name="cl_fan_state">
<member><type>char</type> <name>name</name>[<enum>CL_FAN_NAME_SIZE</enum>]</member>
<member>union { cl_uint speed; cl_fan next; }</member>
</type>
<type category="define">#define <name>CL_FAN_MIX</name>(left, right) (((left) &lt;&lt; 4) + (right) / 2 * (3 - 1))</type>
<type>typedef enum { CL_FAN_OFF, CL_FAN_ON = 5 } <name>cl_fan_mode</name>;</type>
<type>typedef void <name>cl_fan_notify</name>(cl_fan_mode mode, unsigned long turns);</type>
<type>typedef union _cl_fan_value { bool on; struct { union _cl_fan_value *last; cl_fan_notify *tell; } link; } <name>cl_fan_value</name>;</type>
</types>
<enums name="fans">
<enum value="16" name="CL_FAN_NAME_SIZE"/>
<enum value="((cl_uint)0 - 1)" name="CL_FAN_MASK"/>
<enum bitpos="3" name="CL_FAN_QUIET"/>
<enum value="0x9000" name="CL_FAN_STATE"/>
<enum value="0x9001" name="CL_FAN_PEERS"/>
<enum value="0" name="CL_FAN_PEERS_END"/>
<enum value="-9" name="CL_INVALID_FAN"/>
</enums>
<commands>
<command><proto><type>cl_fan</type> <name>clCreateFan</name></proto>
<param>const <type>cl_fan_properties</type>* <name>properties</name></param>
<param><type>cl_uint</type> <name>count</name></param>
<param>const <type>cl_uint</type>* <name>speeds</name></param>
<param>void (CL_CALLBACK* <name>notify</name>)(cl_fan fan, void* all[])</param>
<param><type>cl_int</type>* <name>errcode_ret</name></param></command>
<command><proto><type>cl_int</type> <name>clGetFanInfo</name></proto>
<param><type>cl_fan</type> <name>fan</name></param>
<param><type>cl_fan_info</type> <name>param_name</name></param>
<param><type>size_t</type> <name>param_value_size</name></param>
<param><type>void</type>* <name>param_value</name></param>
<param><type>size_t</type>* <name>param_value_size_ret</name></param></command>
</commands>
<feature api="opencl" name="CL_VERSION_1_0" number="1.0">
<require comment="Error codes"><enum name="CL_INVALID_FAN"/><type name="CL_FAN_HALF"/><command name="clCreateFan"/></require>
</feature>
<extensions>
<extension name="cl_acme_fan" revision="0.9.0" depends="CL_VERSION_1_0" experimental="true">
<require comment="cl_fan_info"><enum name="CL_FAN_STATE"/><enum name="CL_FAN_PEERS"/><command name="clGetFanInfo"/></require>
</extension>
</extensions>
</registry>
