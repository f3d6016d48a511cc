AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Dibs as one Lambda function, with a URL, an SQS queue of calls and a tick each minute

Parameters:
  DatabaseUrl:
    Type: String
    NoEcho: true
    MinLength: 1
    Description: A postgres:// URL
  ApiKeys:
    Type: String
    NoEcho: true
    MinLength: 1
    Description: The keys that guard the function URL, as key:scope+scope,key:scope
  PushAllow:
    Type: String
    Default: ""
    Description: Base URLs that queues may push to, comma-separated
  Architecture:
    Type: String
    Default: x86_64
    AllowedValues: [x86_64, arm64]
    Description: That of the machine that built function.zip
  MaxInstances:
    Type: Number
    Default: 20
    MinValue: 6
    Description: Reserved concurrency. Each instance opens up to three database connections
  ReplayDeadLetters:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: Whether to run the calls in the dead-letter queue again

Resources:
  Dibs:
    Type: AWS::Serverless::Function
    Properties:
      # Made by ./mvnw package -Dlambda -Dnative
      CodeUri: ../../target/function.zip
      Runtime: provided.al2023
      Handler: bootstrap
      Architectures:
        - Ref: Architecture
      # The build limits the heap to 256 MB, which suits this size.
      MemorySize: 512
      # Room for a claim that waits 25s, or for a push with the default timeout of 30s.
      Timeout: 60
      ReservedConcurrentExecutions:
        Ref: MaxInstances
      Environment:
        Variables:
          DATABASE_URL:
            Ref: DatabaseUrl
          DIBS_API_KEYS:
            Ref: ApiKeys
          DIBS_PUSH_ALLOW:
            Ref: PushAllow
          DIBS_POOL_SIZE: "2"
      FunctionUrlConfig:
        # Dibs checks its own keys. AWS_IAM would take the Authorization header for its signature.
        AuthType: NONE
      Events:
        Calls:
          Type: SQS
          Properties:
            Queue:
              Fn::GetAtt: [Calls, Arn]
            BatchSize: 10
            # Without this, Lambda deletes the records that Dibs lists as failed.
            FunctionResponseTypes: [ReportBatchItemFailures]
            # Below MaxInstances, so that a backlog leaves instances for the URL and the tick.
            ScalingConfig:
              MaximumConcurrency: 4
        # In place of SQS's redrive, whose new ids would hide that a call has already been written.
        DeadLetters:
          Type: SQS
          Properties:
            Queue:
              Fn::GetAtt: [DeadLetters, Arn]
            Enabled:
              Ref: ReplayDeadLetters
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig:
              MaximumConcurrency: 2
        Tick:
          Type: Schedule
          Properties:
            Schedule: rate(1 minute)

  Calls:
    Type: AWS::SQS::Queue
    Properties:
      # Six times the function's timeout, as AWS advises.
      VisibilityTimeout: 360
      RedrivePolicy:
        deadLetterTargetArn:
          Fn::GetAtt: [DeadLetters, Arn]
        maxReceiveCount: 5

  DeadLetters:
    Type: AWS::SQS::Queue
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      VisibilityTimeout: 360
      MessageRetentionPeriod: 1209600 # 14 days, the most that SQS allows

Outputs:
  FunctionName:
    Value:
      Ref: Dibs
  Url:
    Value:
      Fn::GetAtt: [DibsUrl, FunctionUrl]
  CallsQueueUrl:
    Value:
      Ref: Calls
  DeadLettersQueueUrl:
    Value:
      Ref: DeadLetters
